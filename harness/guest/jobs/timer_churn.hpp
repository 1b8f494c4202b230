// The timer/set-cancel job, the same for every runtime. One operation cancels the oldest of the
// pending timers and sets another, with a random deadline one to two hours away.
#pragma once

#include <cstddef>
#include <cstdint>

#include "harness/guest/workload.hpp"

namespace xtc::guest {

inline constexpr std::size_t pending_timers = 100'000;

// `Timers` has set(slot, ns), cancel(slot), turn() and cancelled(), which counts the timers that
// the runtime says it cancelled.
template <class Timers>
class TimerChurn {
 public:
  explicit TimerChurn(std::size_t pending) : timers_(pending), pending_(pending) {
    for (std::size_t slot = 0; slot < pending; ++slot) timers_.set(slot, random_delay());
    // The first timers to be replaced sit unusually high in a heap, so that lap is not timed.
    churn(pending / operations_per_turn + 1);
  }

  void measure(Run& run) {
    const std::uint64_t before = timers_.cancelled();
    const std::uint64_t rounds = run.rounds_of(operations_per_turn);
    run.start();
    churn(rounds);
    run.stop(rounds * operations_per_turn);
    REQUIRE_EQ(timers_.cancelled() - before, run.done());
  }

 private:
  // The loop runs now and then, so that work which a runtime puts off until then is counted.
  static constexpr std::uint64_t operations_per_turn = 1024;

  void churn(std::uint64_t rounds) {
    for (std::uint64_t round = 0; round < rounds; ++round) {
      for (std::uint64_t i = 0; i < operations_per_turn; ++i) {
        timers_.cancel(oldest_);
        timers_.set(oldest_, random_delay());
        if (++oldest_ == pending_) oldest_ = 0;
      }
      timers_.turn();
    }
  }

  std::int64_t random_delay() {
    constexpr std::int64_t hour = 3'600'000'000'000;
    random_ = random_ * 6364136223846793005U + 1442695040888963407U;
    return hour + static_cast<std::int64_t>(random_ >> 32) * (hour >> 32);
  }

  Timers timers_;
  std::size_t pending_;
  std::size_t oldest_ = 0;
  std::uint64_t random_ = 1;
};

template <class Timers, std::size_t Pending = pending_timers>
void churn_timers(Run& run) {
  run.keep<TimerChurn<Timers>>(Pending).measure(run);
}

}  // namespace xtc::guest
