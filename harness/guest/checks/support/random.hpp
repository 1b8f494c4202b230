// Seeded choices, the same on every target.
#pragma once

#include <cstdint>

namespace xtc::guest {

// Knuth's MMIX generator. The standard's distributions differ from one library to the next.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  // From 0 to `choices` - 1.
  int below(std::int64_t choices) {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return static_cast<int>(static_cast<std::int64_t>(state_ >> 33) % choices);
  }

 private:
  std::uint64_t state_;
};

}  // namespace xtc::guest
