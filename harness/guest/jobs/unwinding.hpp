// The size of the cancel/sleepers job.
#pragma once

#include <cstdint>

namespace xtc::guest::unwinding {

inline constexpr std::uint64_t fibers = 1000;
inline constexpr std::uint64_t rounds = 50;

}  // namespace xtc::guest::unwinding
