// Small jobs on names and command lines.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace xtc::host {

using Words = std::vector<std::string>;

// As a POSIX shell must be given them. Plain words stay bare.
std::string shell_quoted(std::string_view word);
std::string shell_line(const Words& words);

std::string lowercase(std::string_view text);

// The non-empty parts between any of `separators`, without the white space around them.
Words split(std::string_view text, std::string_view separators);

// The items of options such as `--target a,b --target c`.
Words split_lists(const Words& lists);

// Shell patterns in any letter case, where `*` also crosses a slash.
bool matches(const std::string& pattern, const std::string& name);
bool matches_any(const Words& patterns, const std::string& name);

bool contains(const Words& words, std::string_view word);
void append(Words& words, const Words& more);
void add_once(Words& words, const std::string& word);

// Throws the InputError for a name that selects nothing.
[[noreturn]] void refuse_name(std::string_view kind, std::string_view name, const Words& valid);
// Does so for any pattern in `lists` that matches none of `valid`.
void require_matches(std::string_view kind, const Words& lists, const Words& valid);

}  // namespace xtc::host
