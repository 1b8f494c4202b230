#include "core/scheduler/wait/park.hpp"

#include "core/scheduler/wait/thread_parker.hpp"

namespace xtc::core {

[[gnu::noinline]] void give_way(Loop& loop) {
  loop.turns.give_way();
  xtc_yield();
}

int wait_outside_fiber(Wait& wait, std::int64_t timeout) {
  if (current_loop() != nullptr && timeout != 0) return XTC_E_INVAL;  // it would stop the loop
  ThreadParker parker;
  return wait_in_thread(parker, wait, timeout);
}

int wait_in_thread(ThreadParker& parker, Wait& wait, std::int64_t timeout) {
  Waiter waiter(parker, timeout);
  for (;;) {
    int status = waiter.advance(wait, [] { return find_interrupt(nullptr); });
    if (status != Wait::pending) return status;
    const int failure = parker.park(waiter, std::min(waiter.wake_time(), interrupt_time(nullptr)));
    if (failure != XTC_OK) {
      status = waiter.conclude(wait);
      return status != Wait::retry ? status : failure;
    }
  }
}

}  // namespace xtc::core
