// Interrupts: a cancel, or the deadline of an xtc_with_timeout. Either unwinds a fiber from a wait.
#pragma once

#include "core/scheduler/loop.hpp"

namespace xtc::core {

// As the task's owner.
void cancel(Loop* loop, Task& task);

// These are for the caller, which is a task or, if that is null, a plain thread.
bool cancel_is_due(const Task& self);
bool find_interrupt(const Task* self);

inline bool interrupt_is_due(const Task& self) {
  return self.may_be_interrupted() && find_interrupt(&self);
}

// Leaves the caller's function, or the one given to xtc_with_timeout, running destructors on the
// way.
[[noreturn]] void unwind(Task* self);

inline void check_interrupt(Task& self) {
  if (interrupt_is_due(self)) [[unlikely]] {
    unwind(&self);
  }
}

// In a task's `catch (...)`: whether that is a cancel which could not be thrown as xtc::Cancelled.
bool is_forced_unwind();

// Calls a fiber's function, and is where unwinding ends.
std::intptr_t run_body(Loop& loop, Task& self);

// Has std::terminate say what to do, if fibers are the likely cause.
void explain_terminations();

}  // namespace xtc::core
