// How the names, lists and globs that a user types select things.
#pragma once

#include "harness/host/system/words.hpp"

namespace xtc::host {

// The items of options such as `--target a,b --target c`.
Words split_lists(const Words& lists);

// Shell patterns in any letter case, where `*` also crosses a slash.
bool matches(const std::string& pattern, const std::string& name);
bool matches_any(const Words& patterns, const std::string& name);

// Throws the InputError for a name that selects nothing. `advice` is for one that is like none.
[[noreturn]] void refuse_name(std::string_view kind, std::string_view name, const Words& valid,
                              std::string_view advice = "");
// Does so for any pattern in `lists` that matches none of `valid`.
void require_matches(std::string_view kind, const Words& lists, const Words& valid);

}  // namespace xtc::host
