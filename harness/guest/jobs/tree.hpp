// The tree/* job: sum the numbers of a million leaves, with ten children to a node.
#pragma once

#include <array>
#include <cstdint>
#include <numeric>

namespace xtc::guest::tree {

inline constexpr std::uint64_t branches = 10;
inline constexpr std::uint64_t leaves = 1'000'000;
inline constexpr std::uint64_t sum = leaves * (leaves - 1) / 2;

// A Group has spawn(callable) and wait().
template <class Group>
std::uint64_t sum_by_groups(std::uint64_t first, std::uint64_t count) {
  if (count == 1) return first;
  std::array<std::uint64_t, branches> sums;
  const std::uint64_t part = count / branches;
  Group group;
  for (std::uint64_t i = 0; i < branches; ++i) {
    group.spawn([out = &sums[i], start = first + i * part, part] {
      *out = sum_by_groups<Group>(start, part);
    });
  }
  group.wait();
  return std::accumulate(sums.begin(), sums.end(), std::uint64_t{0});
}

}  // namespace xtc::guest::tree
