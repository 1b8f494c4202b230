// The yield/* job, the same for every runtime: fibers that take turns round a ring, for as many
// runs as are asked. Each one does
//
//   for (auto turn = ring.take_seat(); ring.take(turn);) yield();
#pragma once

#include <cstdint>
#include <functional>
#include <utility>

#include "harness/guest/workload.hpp"

namespace xtc::guest {

class Ring {
 public:
  // `pause` is called in a fiber when a run is over, and gives the thread back to the workload.
  Ring(std::uint64_t size, std::function<void()> pause) : size_(size), pause_(std::move(pause)) {}

  std::uint64_t take_seat() { return seated_++; }

  // False once the ring is closed. A fiber that runs out of turn fails the workload.
  bool take(std::uint64_t& turn) {
    if (turn != turns_ || turn >= next_event_) [[unlikely]] {
      if (!on_event(turn)) return false;
    }
    turns_ = turn + 1;
    turn += size_;
    return true;
  }

  // Arms a run. Every fiber has two turns first, which start it and bring it into the cache.
  void arm(Run& run) {
    run_ = &run;
    timing_ = false;
    next_event_ = turns_ + 2 * size_;
  }

  void close() {
    run_ = nullptr;
    next_event_ = 0;
  }

 private:
  [[gnu::noinline]] bool on_event(std::uint64_t turn) {
    if (run_ == nullptr) return false;
    REQUIRE_EQ(turn, turns_);
    if (!std::exchange(timing_, true)) {
      next_event_ += run_->operations();
      run_->start();
    } else {
      run_->stop(run_->operations());
      next_event_ = UINT64_MAX;
      pause_();
    }
    return true;
  }

  std::uint64_t size_;
  std::uint64_t turns_ = 0;
  std::uint64_t next_event_ = 0;
  std::uint64_t seated_ = 0;
  Run* run_ = nullptr;
  bool timing_ = false;
  std::function<void()> pause_;
};

}  // namespace xtc::guest
