// The loop's cycle: run what is ready, then attend to the poller, the inbox and the timers.
#pragma once

#include "core/scheduler/loop.hpp"

namespace xtc::core {

// Runs a loop that is set running, on this thread and stack. The result is Runner::run's.
int run_cycle(Loop& loop, const RunLimits& limits);

// The same from within the loop's own run, until `waiter` is woken. It puts off a stop, and gives
// XTC_E_DEADLK if that cannot happen.
int run_nested_cycle(Loop& loop, const Waiter& waiter);

// Whether tasks may go on without a visit to the cycle, at a turn where that is in question.
bool renew_turns(Loop& loop);

// Whether another task may be taken from the run queue.
inline bool may_switch(Loop& loop) {
  return loop.ready.position() < loop.turns.next_check || renew_turns(loop);
}

// Returns the memory of a burst before the loop falls idle for good.
void shrink_after_run(Loop& loop);

}  // namespace xtc::core
