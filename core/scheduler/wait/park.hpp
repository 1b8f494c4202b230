// Carries a wait through for a caller that can be suspended in a call: a fiber or a thread.
// Step tasks have step.hpp.
#pragma once

#include <algorithm>

#include "core/scheduler/fibers/switching.hpp"
#include "core/scheduler/tasks/cancel.hpp"
#include "core/scheduler/tasks/deadlines.hpp"
#include "core/scheduler/thread_setup.hpp"
#include "core/scheduler/wait/wait.hpp"

namespace xtc::core {

// When a task that parks has to look at its wait again.
[[gnu::always_inline]] inline Deadline wake_time_of(const Task& task, const Waiter& waiter) {
  if (!task.has_deadline || !waiter.is_interruptible()) [[likely]] {
    return waiter.wake_time();
  }
  return std::min(waiter.wake_time(), interrupt_time(&task));
}

// Ends the running task's turn until its waiter is woken. With no memory for a timer it stays in
// the queue, and so keeps looking at the clock.
[[gnu::always_inline]] inline void park(Loop& loop, Task& task, Waiter& waiter) {
  const Deadline time = wake_time_of(task, waiter);
  if (waiter.is_woken() || (time != never && !loop.timers.queue.add(task, time))) [[unlikely]] {
    loop.ready.rotate(task);
  } else {
    loop.park(task, &waiter);
  }
}

// Lets the loop and its other tasks run, for a fiber whose waits have all been over at once.
void give_way(Loop& loop);

template <class W>
[[gnu::always_inline]] inline int wait_in_fiber(Loop& loop, Task& self, W& wait,
                                                std::int64_t timeout) {
  Waiter waiter(loop, &self, timeout);
  for (;;) {
    const int status = waiter.advance(wait, [&] { return interrupt_is_due(self); });
    if (status != Wait::pending) return status;
    park(loop, self, waiter);
    suspend(loop, self);
    if (self.timer_is_set()) loop.timers.queue.remove(self);
  }
}

// For all other callers. A step task or a timer's callback may only try.
int wait_outside_fiber(Wait& wait, std::int64_t timeout);
int wait_in_thread(ThreadParker& parker, Wait& wait, std::int64_t timeout);

// The whole of a call that waits for W(arguments...), from any kind of caller. The wait is gone
// before an interrupt starts to unwind, however far that gets.
template <class W, class... Arguments>
[[gnu::always_inline]] inline int wait_inline(std::int64_t timeout, Arguments... arguments) {
  Task* const self = current_fiber();
  if (self == nullptr) [[unlikely]] {
    const int status = [&]() __attribute__((noinline)) {
      W wait(arguments...);
      return wait_outside_fiber(wait, timeout);
    }();
    if (status == Wait::interrupted) unwind(nullptr);
    return status;
  }
  Loop& loop = *current_loop();
  if (timeout != 0 && !loop.turns.spend(W::cost)) [[unlikely]] {
    give_way(loop);
  }
  return waiting_call(loop, [&]() __attribute__((always_inline)) {
    int status = XTC_OK;
    {
      W wait(arguments...);
      status = wait_in_fiber(loop, *self, wait, timeout);
    }
    if (status == Wait::interrupted) unwind(self);
    return status;
  });
}

template <class W, class... Arguments>
[[gnu::noinline]] int wait_for(std::int64_t timeout, Arguments... arguments) {
  return wait_inline<W>(timeout, arguments...);
}

// Whether a call may try its operation before it goes to wait_for, which is the usual thing.
[[gnu::always_inline]] inline bool may_try_first(std::int64_t timeout) {
  Loop* const loop = current_loop();
  if (timeout == 0) return true;
  if (loop == nullptr) return plain_thread.extras.deadline == nullptr;
  const Task* const task = loop->current;
  return task != nullptr && task->is_fiber() && !task->may_be_interrupted() &&
         loop->turns.spend(Turns::wait_in_memory);
}

// wait_for, with attempt() as its short cut.
template <class W, class Attempt, class... Arguments>
[[gnu::always_inline]] inline int try_or_wait(std::int64_t timeout, Attempt attempt,
                                              Arguments... arguments) {
  if (may_try_first(timeout)) [[likely]] {
    const int status = attempt();
    if (status != Wait::pending) [[likely]] {
      return status;
    }
    if (timeout == 0) return XTC_E_AGAIN;
  }
  return wait_for<W>(timeout, arguments...);
}

}  // namespace xtc::core
