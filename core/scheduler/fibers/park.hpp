// How a fiber waits. Every wait in the library is: register somewhere, park, withdraw.
#pragma once

#include "core/scheduler/fibers/switching.hpp"
#include "core/scheduler/loop.hpp"
#include "core/scheduler/tasks/cancel.hpp"

namespace xtc::core {

// Suspends the running fiber until Loop::wake, the deadline or a cancel. After Wake::cancelled the
// caller withdraws what it registered and calls unwind, or check_cancel.
[[gnu::always_inline]] inline Wake park(Task& self, Deadline deadline = never) {
  Loop& loop = *current_loop();
  if (cancel_is_due(self)) return Wake::cancelled;
  self.wake = Wake::none;
  if (deadline != never) loop.timers.add(self, deadline);
  do {
    loop.set_aside(self);
    suspend(loop, self);
    if (cancel_is_due(self)) self.wake = Wake::cancelled;
  } while (self.wake == Wake::none);
  if (self.timer_is_set()) loop.timers.remove(self);
  return self.wake;
}

// The same for a wait that another thread could end, which is therefore never a deadlock.
[[gnu::always_inline]] inline Wake park_openly(Task& self, Deadline deadline = never) {
  Loop& loop = *current_loop();
  ++loop.open_waits;
  const Wake wake = park(self, deadline);
  --loop.open_waits;
  return wake;
}

// Arms `wait` to wake a task of the running loop.
inline int arm_for(Task& task, FdWait& wait, int fd, std::uint32_t interest) {
  wait.fd = fd;
  wait.interest = interest;
  wait.owner = &task;
  // A descriptor may be closed, and its waits fired, while the loop is idle.
  wait.ready = [](FdWait& ready) {
    Task& owner = *static_cast<Task*>(ready.owner);
    TaskPool::slot_of(owner).owner.load(std::memory_order_relaxed)->loop->wake(owner);
  };
  return current_loop()->reactor().arm(wait);
}

}  // namespace xtc::core
