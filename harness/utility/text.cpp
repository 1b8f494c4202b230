#include "harness/utility/text.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <boost/algorithm/string/replace.hpp>
#include <boost/nowide/utf/utf.hpp>

namespace xtc {

std::string printable(std::string_view text) {
  namespace utf = boost::nowide::utf;
  std::string shown;
  shown.reserve(text.size());
  for (auto next = text.begin(); next != text.end();) {
    const auto start = next;
    const utf::code_point code = utf::utf_traits<char>::decode(next, text.end());
    const bool valid = code != utf::illegal && code != utf::incomplete;
    const bool control = (code < 0x20 && code != '\n') || (code >= 0x7f && code < 0xa0);
    const bool barred_from_xml = code == 0xfffe || code == 0xffff;
    if (code == '\r' && next != text.end() && *next == '\n') continue;
    if (code == '\t') {
      shown += ' ';
    } else if (valid && !control && !barred_from_xml) {
      shown.append(start, next);
    } else {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(*start));
      next = start + 1;
    }
  }
  return shown;
}

std::string shortened(std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return std::string(text);
  while (max_bytes > 0 && boost::nowide::utf::utf_traits<char>::is_trail(text[max_bytes])) {
    --max_bytes;
  }
  return std::string(text.substr(0, max_bytes)) + "...";
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  return boost::algorithm::replace_all_copy(std::string(text), from, to);
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", format_count(static_cast<double>(count)), noun,
                     count == 1 ? "" : "s");
}

std::string format_figure(double value) {
  const double size = std::abs(value);
  if (size >= 99.95) return format_count(std::round(value));
  if (size == 0) return "0";
  return fmt::format("{:#.3g}", value);
}

std::string format_count(double value) {
  if (!(std::abs(value) < 1e15)) return fmt::format("{:.3g}", value);
  std::string text = fmt::format("{:.3f}", value);
  const auto point = static_cast<std::ptrdiff_t>(text.find('.'));
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  for (std::ptrdiff_t at = point - 3; at > (value < 0 ? 1 : 0); at -= 3) {
    text.insert(static_cast<std::size_t>(at), ",");
  }
  return text;
}

}  // namespace xtc
