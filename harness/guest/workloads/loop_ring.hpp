// A ring of fibers of either kind on a loop of its own.
#pragma once

#include "harness/guest/jobs/ring.hpp"
#include "harness/guest/workloads/support.hpp"

namespace xtc::guest {

class LoopRing {
 public:
  LoopRing(std::uint64_t size, void (*spawn_member)(xtc_loop_t*, Ring&))
      : ring_(size, [this] { xtc_loop_stop(loop_); }) {
    for (std::uint64_t i = 0; i < size; ++i) spawn_member(loop_, ring_);
  }
  ~LoopRing() {
    ring_.close();
    loop_.run();
  }

  void measure(Run& run) {
    ring_.arm(run);
    loop_.run();
  }

 private:
  OwnLoop loop_;
  Ring ring_;
};

}  // namespace xtc::guest
