// The Redis protocol, version 2: requests in, replies out.
#pragma once

#include <charconv>
#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace kv {

using Request = std::vector<std::string>;

inline constexpr std::size_t most_arguments = 1024;
inline constexpr std::size_t largest_request = 16 << 20;

// The connection cannot go on after one.
struct ProtocolError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || stop != text.data() + text.size()) return std::nullopt;
  return number;
}

// Takes a line such as "$5\r\n" off the input. Empty if it has not all come.
inline std::optional<std::size_t> take_length(std::string_view& input, char mark,
                                              std::size_t most) {
  constexpr std::size_t longest_line = 24;
  if (input.empty()) return std::nullopt;
  if (input.front() != mark) throw ProtocolError(std::string("expected '") + mark + "'");
  const std::size_t end = input.substr(0, longest_line).find("\r\n");
  if (end == std::string_view::npos && input.size() < longest_line) return std::nullopt;
  const auto length = end == std::string_view::npos
                          ? std::nullopt
                          : parse_number<std::size_t>(input.substr(1, end - 1));
  if (!length || *length > most) throw ProtocolError("a length is invalid or too large");
  input.remove_prefix(end + 2);
  return length;
}

// Takes an array of strings off the input. Empty, with nothing taken, if it has not all come.
inline std::optional<Request> take_request(std::string_view& input) {
  std::string_view rest = input;
  const auto count = take_length(rest, '*', most_arguments);
  if (!count) return std::nullopt;
  if (*count == 0) throw ProtocolError("the request is empty");
  std::vector<std::string_view> words;
  for (std::size_t room = largest_request; words.size() < *count; room -= words.back().size()) {
    const auto size = take_length(rest, '$', room);
    if (!size || rest.size() < *size + 2) return std::nullopt;
    if (rest.substr(*size, 2) != "\r\n") throw ProtocolError("a string outruns its length");
    words.push_back(rest.substr(0, *size));
    rest.remove_prefix(*size + 2);
  }
  input = rest;
  return Request(words.begin(), words.end());
}

namespace reply {

inline constexpr const char* no_string = "$-1\r\n";
inline constexpr const char* no_array = "*-1\r\n";

inline std::string status(const std::string& text) { return '+' + text + "\r\n"; }
inline std::string error(const std::string& text) { return '-' + text + "\r\n"; }
inline std::string integer(std::size_t number) { return ':' + std::to_string(number) + "\r\n"; }
inline std::string string(const std::string& bytes) {
  return '$' + std::to_string(bytes.size()) + "\r\n" + bytes + "\r\n";
}
inline std::string string_if(const std::optional<std::string>& bytes) {
  return bytes ? string(*bytes) : no_string;
}
template <class... Replies>
std::string array(const Replies&... replies) {
  return (('*' + std::to_string(sizeof...(replies)) + "\r\n") + ... + replies);
}

}  // namespace reply
}  // namespace kv
