#include "harness/host/selection/names.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "harness/utility/error.hpp"
#include "harness/utility/text.hpp"

namespace xtc::host {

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

void refuse_name(std::string_view kind, std::string_view name, const Words& valid,
                 std::string_view advice) {
  std::string message =
      fmt::format("no {} matches '{}'. Valid names: {}", kind, shortened(name), join(valid, " "));
  // These come last, as the valid names may fill the screen.
  Words near = valid;
  std::erase_if(near, [&](const std::string& other) {
    return name.empty() || other.find(lowercase(name)) == std::string::npos;
  });
  if (!near.empty()) {
    message += "\nDid you mean: " + shortened(join(near, " "), 200);
  } else if (!advice.empty()) {
    message += fmt::format("\n{}", advice);
  }
  throw InputError(message);
}

void require_matches(std::string_view kind, const Words& lists, const Words& valid) {
  for (const std::string& pattern : split_lists(lists)) {
    if (std::ranges::none_of(valid, [&](const auto& name) { return matches(pattern, name); })) {
      refuse_name(kind, pattern, valid);
    }
  }
}

}  // namespace xtc::host
