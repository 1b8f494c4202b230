// What the spawn/*, message/* and wake/* jobs share, in every runtime.
#pragma once

#include <cstddef>
#include <cstdint>

#include "harness/guest/workload.hpp"

namespace xtc::guest {

inline constexpr std::size_t peer_stack_size = 64 * 1024;
inline constexpr std::uint64_t spawn_batch = 1000;

// Times rounds of `size` operations, after one that warms up. Each round has a number, and proves
// its work by passing that through the fibers or messages, each of which adds one.
//
//   for (Rounds rounds(run, 1, 1); rounds.next();) rounds.add(echo(rounds.number()));
class Rounds {
 public:
  Rounds(Run& run, std::uint64_t size, std::uint64_t answers_per_round)
      : run_(run), size_(size), answers_(answers_per_round), last_(1 + run.rounds_of(size)) {}

  bool next() {
    if (number_ == 1) [[unlikely]]
      run_.start();
    if (number_++ < last_) [[likely]]
      return true;
    run_.stop((last_ - 1) * size_);
    const auto expected = static_cast<std::uint32_t>(answers_ * (last_ * (last_ + 3) / 2));
    REQUIRE_EQ(sum_, expected);
    return false;
  }

  std::intptr_t number() const { return static_cast<std::intptr_t>(number_); }
  void add(std::intptr_t answer) { sum_ += static_cast<std::uint32_t>(answer); }

 private:
  Run& run_;
  std::uint64_t size_;
  std::uint64_t answers_;
  std::uint64_t last_;
  std::uint64_t number_ = 0;
  std::uint32_t sum_ = 0;
};

}  // namespace xtc::guest
