#include "harness/host/words.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <cctype>

#include "harness/report/base/error.hpp"
#include "harness/report/base/text.hpp"

namespace xtc::host {

std::string shell_quoted(std::string_view word) {
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           std::string_view("%+,-./:=@_").find(c) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  return "'" + report::replace_all(word, "'", R"('\'')") + "'";
}

std::string shell_line(const Words& words) {
  Words quoted;
  for (const std::string& word : words) quoted.push_back(shell_quoted(word));
  return report::join(quoted, " ");
}

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

Words split(std::string_view text, std::string_view separators) {
  constexpr std::string_view space = " \t\r\n";
  Words parts;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find_first_of(separators));
    text.remove_prefix(std::min(text.size(), part.size() + 1));
    const std::size_t first = part.find_first_not_of(space);
    if (first == std::string_view::npos) continue;
    parts.emplace_back(part.substr(first, part.find_last_not_of(space) + 1 - first));
  }
  return parts;
}

Words split_lists(const Words& lists) {
  Words items;
  for (const std::string& list : lists) {
    // An unset variable in a script must not quietly select the default: "" matches nothing.
    const Words parts = split(list, ",");
    append(items, parts.empty() ? Words{""} : parts);
  }
  return items;
}

bool matches(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
}

bool matches_any(const Words& patterns, const std::string& name) {
  return std::ranges::any_of(patterns, [&](const auto& pattern) { return matches(pattern, name); });
}

bool contains(const Words& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

void append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

void add_once(Words& words, const std::string& word) {
  if (!contains(words, word)) words.push_back(word);
}

void refuse_name(std::string_view kind, std::string_view name, const Words& valid) {
  throw report::InputError(fmt::format("no {} matches '{}'. Valid names: {}", kind,
                                       report::shortened(name), report::join(valid, " ")));
}

void require_matches(std::string_view kind, const Words& lists, const Words& valid) {
  for (const std::string& pattern : split_lists(lists)) {
    if (std::ranges::none_of(valid, [&](const auto& name) { return matches(pattern, name); })) {
      refuse_name(kind, pattern, valid);
    }
  }
}

}  // namespace xtc::host
