// Fibers of any kind that wait on a loop until the memory/* job is over.
#pragma once

#include "harness/guest/jobs/footprint.hpp"
#include "harness/guest/workloads/support.hpp"

namespace xtc::guest {

// SpawnWaiter starts one that counts itself and waits.
template <void (*SpawnWaiter)(xtc_loop_t*, std::uint64_t& parked)>
class LoopParking {
 public:
  void park(std::uint64_t count) {
    for (std::uint64_t i = 0; i < count; ++i) SpawnWaiter(loop_, parked_);
    loop_.turn();
    REQUIRE_EQ(xtc_loop_live(loop_), parked_);
  }
  std::uint64_t parked() const { return parked_; }

 private:
  std::uint64_t parked_ = 0;
  OwnLoop loop_;
};

}  // namespace xtc::guest
