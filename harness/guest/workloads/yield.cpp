// Fibers that yield to each other through the scheduler.
#include "harness/guest/workloads/loop_ring.hpp"
#include "harness/guest/workloads/support.hpp"

namespace xtc::guest {
namespace {

std::intptr_t take_turns(void* shared) {
  Ring& ring = *static_cast<Ring*>(shared);
  for (auto turn = ring.take_seat(); ring.take(turn);) xtc_yield();
  return 0;
}

std::intptr_t take_turns_deep(void* shared) {
  volatile char frame[48 * 1024];
  for (std::size_t i = sizeof frame; i > 0; i -= 1024) frame[i - 1] = 0;
  return take_turns(shared) + frame[1023];
}

template <std::uint64_t Size, xtc_coro_fn Body = take_turns>
void yield_ring(Run& run) {
  run.keep<LoopRing>(Size,
                     [](xtc_loop_t* loop, Ring& ring) {
                       require_spawned(xtc_async(loop, Body, &ring, nullptr));
                     })
      .measure(run);
}

WORKLOAD("yield/2", .per = "yield", .deterministic = true) { yield_ring<2>(run); }
WORKLOAD("yield/1000", .per = "yield") { yield_ring<1000>(run); }
WORKLOAD("yield/50000", .per = "yield", .native_only = true) { yield_ring<50'000>(run); }

WORKLOAD("scale/yield-10", .per = "yield", .on_request = true) { yield_ring<10>(run); }
WORKLOAD("scale/yield-100", .per = "yield", .on_request = true) { yield_ring<100>(run); }
WORKLOAD("scale/yield-10000", .per = "yield", .on_request = true) { yield_ring<10'000>(run); }
WORKLOAD("scale/yield-500000", .per = "yield", .native_only = true, .on_request = true) {
  yield_ring<500'000>(run);
}
WORKLOAD("scale/yield-1000000", .per = "yield", .native_only = true, .on_request = true) {
  yield_ring<1'000'000>(run);
}
WORKLOAD("scale/yield-deep", .per = "yield", .on_request = true) {
  yield_ring<1000, take_turns_deep>(run);
}

}  // namespace
}  // namespace xtc::guest
