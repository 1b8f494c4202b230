// Copying a few bytes that were most likely written a moment ago.
#pragma once

#include <cstddef>
#include <cstring>

namespace xtc::core {

inline constexpr std::size_t largest_small_copy = 32;

// Whether copy_small takes that size.
constexpr bool is_small_copy(std::size_t bytes) {
  return bytes != 0 && bytes <= largest_small_copy;
}

// A call to memcpy would cost more, and its wide loads would wait for the narrow stores before
// them.
[[gnu::always_inline]] inline void copy_small(void* to, const void* from, std::size_t bytes) {
  auto* const target = static_cast<std::byte*>(to);
  const auto* const source = static_cast<const std::byte*>(from);
  const auto copy_both_ends = [&](std::size_t offset, std::size_t size)
                                  __attribute__((always_inline)) {
                                    const std::size_t back = bytes - offset - size;
                                    std::memcpy(target + offset, source + offset, size);
                                    std::memcpy(target + back, source + back, size);
                                  };
  if (bytes < 8) [[unlikely]] {
    if (bytes >= 4) return copy_both_ends(0, 4);
    return bytes >= 2 ? copy_both_ends(0, 2) : copy_both_ends(0, 1);
  }
  copy_both_ends(0, 8);
  if (bytes > 16) copy_both_ends(8, 8);
}

}  // namespace xtc::core
