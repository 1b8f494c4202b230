#pragma once

#include <cstdlib>
#include <string>
#include <vector>

namespace xtc::rules {

// "rbx, r12-r15"
inline std::string in_ranges(const std::vector<std::string>& names) {
  const auto follows = [](const std::string& name, const std::string& previous) {
    const std::size_t digits = previous.find_first_of("0123456789");
    if (digits == std::string::npos) return false;
    const long next = std::strtol(previous.c_str() + digits, nullptr, 10) + 1;
    return name == previous.substr(0, digits) + std::to_string(next);
  };
  std::string ranges;
  for (std::size_t first = 0, last = 0; first < names.size(); first = ++last) {
    while (last + 1 < names.size() && follows(names[last + 1], names[last])) ++last;
    if (first > 0) ranges += ", ";
    ranges += names[first];
    if (last > first) ranges.append(last > first + 1 ? "-" : ", ").append(names[last]);
  }
  return ranges;
}

}  // namespace xtc::rules
