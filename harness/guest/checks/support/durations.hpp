// Lengths of time, in the C API's nanoseconds.
#pragma once

#include <cstdint>

namespace xtc::guest {

inline constexpr std::int64_t microsecond = 1000;
inline constexpr std::int64_t millisecond = 1000 * microsecond;
// A wait of this length that is not cut short runs into the check's time limit.
inline constexpr std::int64_t hour = 3'600'000 * millisecond;
inline constexpr std::int64_t no_timeout = -1;

}  // namespace xtc::guest
