// Cancellation: asking for it, and unwinding the fiber that was asked.
#pragma once

#include "core/scheduler/loop.hpp"

namespace xtc::core {

// As the task's owner.
int cancel(Loop* loop, Task& task);

// For the running task. While an exception is unwinding it, a second one would end the program, so
// its destructors can wait undisturbed.
inline bool cancel_is_due(const Task& self) {
  if (!self.cancel_requested) [[likely]] {
    return false;
  }
  return self.holds == 0 && !self.is_cleaning_up && current_loop()->host.exceptions->uncaught == 0;
}

// Leaves the running fiber's function, running destructors on the way.
[[noreturn]] void unwind(Task& self);

inline void check_cancel(Task& self) {
  if (cancel_is_due(self)) unwind(self);
}

// Calls a fiber's function, and is where unwinding ends.
std::intptr_t run_body(Loop& loop, Task& self);

}  // namespace xtc::core
