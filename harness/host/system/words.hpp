// Lists of words, and command lines made of them.
#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace xtc::host {

using Words = std::vector<std::string>;

// As a POSIX shell must be given them. Plain words stay bare.
std::string shell_quoted(std::string_view word);
std::string shell_line(const Words& words);

std::string lowercase(std::string_view text);

// The non-empty parts between any of `separators`, without the white space around them.
Words split(std::string_view text, std::string_view separators);

bool contains(const Words& words, std::string_view word);
void add_once(Words& words, const std::string& word);

// `more` may be a list in braces.
template <class Item>
void append(std::vector<Item>& items, const std::type_identity_t<std::vector<Item>>& more) {
  items.insert(items.end(), more.begin(), more.end());
}

}  // namespace xtc::host
