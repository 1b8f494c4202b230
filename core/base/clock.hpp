// Points in time on the monotonic clock.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace xtc::core {

using Deadline = std::int64_t;  // nanoseconds
inline constexpr Deadline never = INT64_MAX;

inline Deadline now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// A negative timeout, or one too long to add to the clock, never ends.
inline Deadline deadline_after(std::int64_t timeout) {
  Deadline deadline = never;
  return timeout < 0 || __builtin_add_overflow(now(), timeout, &deadline) ? never : deadline;
}

// For a delay, which stays a pending timer however long it is.
inline Deadline finite_deadline_after(std::int64_t delay) {
  return std::min(deadline_after(delay), never - 1);
}

}  // namespace xtc::core
