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
                                                std::int64_t timeout, bool has_tried = false) {
  const auto is_interrupted = [&]()
                                  __attribute__((always_inline)) { return interrupt_is_due(self); };
  Waiter waiter(loop, &self, timeout);
  for (;; has_tried = false) {
    int status = waiter.begin(wait, is_interrupted, has_tried);
    while (status == Wait::pending) {
      park(loop, self, waiter);
      suspend(loop, self);
      if (self.timer_is_set()) loop.timers.queue.remove(self);
      status = waiter.resume(wait, is_interrupted);
    }
    if (status != Wait::retry) return status;
  }
}

// The rest of a fiber's call that waits for W(arguments...). The wait is gone before an interrupt
// starts to unwind, however far that gets.
template <class W, bool has_tried, class... Arguments>
[[gnu::always_inline]] inline int finish_in_fiber(Loop& loop, Task& self, std::int64_t timeout,
                                                  Arguments... arguments) {
  return waiting_call(loop, [&]() __attribute__((always_inline)) {
    int status = XTC_OK;
    {
      W wait(arguments...);
      status = wait_in_fiber(loop, self, wait, timeout, has_tried);
    }
    if (status == Wait::interrupted) unwind(&self);
    return status;
  });
}

// For all other callers. A step task or a timer's callback may only try.
int wait_outside_fiber(Wait& wait, std::int64_t timeout);
int wait_in_thread(ThreadParker& parker, Wait& wait, std::int64_t timeout);

template <class W, class... Arguments>
[[gnu::noinline]] int finish_outside_fiber(std::int64_t timeout, Arguments... arguments) {
  int status = XTC_OK;
  {
    W wait(arguments...);
    status = wait_outside_fiber(wait, timeout);
  }
  if (status == Wait::interrupted) unwind(nullptr);
  return status;
}

// The whole of a call that waits for W(arguments...), from any kind of caller.
template <class W, class... Arguments>
[[gnu::always_inline]] inline int wait_inline(std::int64_t timeout, Arguments... arguments) {
  Task* const self = current_fiber();
  if (self == nullptr) [[unlikely]] {
    return finish_outside_fiber<W>(timeout, arguments...);
  }
  Loop& loop = *current_loop();
  if (timeout != 0 && !loop.turns.spend(W::cost)) [[unlikely]] {
    give_way(loop);
  }
  return finish_in_fiber<W, false>(loop, *self, timeout, arguments...);
}

template <class W, class... Arguments>
[[gnu::noinline]] int wait_for(std::int64_t timeout, Arguments... arguments) {
  return wait_inline<W>(timeout, arguments...);
}

template <class W, class... Arguments>
[[gnu::noinline, gnu::flatten]] int wait_after_attempt(std::int64_t timeout,
                                                       Arguments... arguments) {
  return finish_in_fiber<W, true>(*current_loop(), *current_loop()->current, timeout, arguments...);
}

// Whether the caller is a fiber that has nothing to attend to before it tries its operation.
[[gnu::always_inline]] inline bool may_try_first() {
  Loop* const loop = current_loop();
  const Task* const task = current_fiber();
  return task != nullptr && !task->may_be_interrupted() && loop->turns.spend(Turns::wait_in_memory);
}

inline constinit thread_local SpinHistory spins_before_waits;

// For a thread that has nothing else to do. A lock or a channel that another thread is busy with
// comes free sooner than that thread could wake this one, and a queue of waits would then make each
// of the two wait for the other's wake. The pauses are long, so that it gets a run of operations.
template <class W, class... Arguments>
[[gnu::noinline]] int attempt_while_spinning(Arguments... arguments) {
  static_assert(W::attempts_alone);
  constexpr unsigned most_attempts = 8;
  constexpr unsigned pauses = 32;
  W wait(arguments...);
  if (wait.needs_a_waiting_partner() || !spins_before_waits.take_turn()) return Wait::pending;
  int status = Wait::pending;
  for (unsigned attempts = 0; attempts < most_attempts && status == Wait::pending; ++attempts) {
    relax(pauses);
    status = wait.attempt(false);
  }
  spins_before_waits.note(status != Wait::pending);
  return status;
}

// wait_for, with attempt() as its short cut.
template <class W, class Attempt, class... Arguments>
[[gnu::always_inline]] inline int try_or_wait(std::int64_t timeout, Attempt attempt,
                                              Arguments... arguments) {
  const bool is_plain_fiber = timeout != 0 && may_try_first();
  if (!is_plain_fiber && timeout != 0 &&
      (current_loop() != nullptr || plain_thread.extras.deadline != nullptr)) [[unlikely]] {
    return wait_for<W>(timeout, arguments...);
  }
  int status = attempt();
  if (status != Wait::pending) [[likely]] {
    return status;
  }
  if (timeout == 0) return XTC_E_AGAIN;
  if (!is_plain_fiber || current_loop()->ready.size() == 1) [[unlikely]] {
    status = attempt_while_spinning<W>(arguments...);
    if (status != Wait::pending) return status;
  }
  return is_plain_fiber ? wait_after_attempt<W>(timeout, arguments...)
                        : wait_for<W>(timeout, arguments...);
}

}  // namespace xtc::core
