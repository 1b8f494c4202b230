#include "core/scheduler/wait/step.hpp"

#include <cerrno>
#include <utility>

#include "core/scheduler/blocks.hpp"
#include "core/scheduler/remote/routing.hpp"
#include "core/scheduler/tasks/lifecycle.hpp"
#include "core/scheduler/wait/join.hpp"
#include "core/scheduler/wait/park.hpp"
#include "core/scheduler/wait/wakers.hpp"

namespace xtc::core {

int StepWait::create(Role role, std::span<const xtc_case_t> cases, std::int64_t timeout,
                     StepWait*& out) {
  std::size_t bytes = 0;
  unsigned cost = 0;
  if (!Selection::measure(cases, bytes, cost)) return XTC_E_INVAL;
  bytes += sizeof(StepWait);
  void* memory = BlockCache::allocate(current_blocks(), bytes);
  if (memory == nullptr) return XTC_E_NOMEM;
  out = new (memory) StepWait(role, cases, timeout, bytes,
                              timeout == 0 ? 0 : std::max(cost, Turns::wait_in_memory));
  return XTC_OK;
}

StepWait::StepWait(Role its_role, std::span<const xtc_case_t> cases, std::int64_t timeout,
                   std::size_t bytes, unsigned cost)
    : role(its_role),
      waiter(*current_loop(), current_task(), timeout),
      bytes_(bytes),
      cost_(cost),
      selection_(cases, this + 1, &chosen) {}

[[gnu::flatten, gnu::noinline]] void StepWait::destroy() {
  const int error = errno;
  stop_waiting();
  const std::size_t bytes = bytes_;
  this->~StepWait();
  BlockCache::release(current_blocks(), this, bytes);
  errno = error;
}

int StepWait::begin() {
  Turns& turns = waiter.loop()->turns;
  if (role == Role::whole && interrupt_is_due(*waiter.task())) {
    status = Wait::interrupted;
    return Wait::pending;  // the loop ends the task, or calls it for its deadline
  }
  if (cost_ != 0 && !turns.spend(cost_)) {
    turns.give_way();
    return Wait::pending;
  }
  // A deadline may have passed only just now.
  const bool is_interrupted = advance() == Wait::interrupted;
  return is_interrupted && !waiter.task()->is_owed_result ? Wait::pending : status;
}

[[gnu::flatten, gnu::noinline]] int StepWait::advance() {
  Task& task = *waiter.task();
  status = XTC_E_INTERNAL;
  call_contained("a wait's match function", [&] {
    status =
        waiter.advance(selection_, [&] { return role == Role::whole && interrupt_is_due(task); });
  });
  error_number = errno;
  if (role == Role::whole && is_over()) {
    // Whatever it has done or taken, the task must get to know.
    task.is_owed_result = status != Wait::interrupted || selection_.resumes_when_interrupted();
  }
  return status;
}

void StepWait::stop_waiting() {
  if (!waiter.is_enlisted()) return;
  // Only a step that ends while a blocking call uses its memory has to spin here.
  for (Backoff backoff; !waiter.is_woken() && !selection_.may_withdraw(); backoff.pause()) {
    do_remote_work(*waiter.loop());
  }
  status = waiter.conclude(selection_);
  if (status == Wait::retry) status = XTC_E_AGAIN;
}

namespace {

// A step task has one timer, which is set for the earliest of its waits.
bool wake_by(Loop& loop, Task& task, Deadline time) {
  TimerQueue& timers = loop.timers.queue;
  if (time == never || (task.timer_is_set() && timers.deadline_of(task) <= time)) return true;
  if (task.timer_is_set()) timers.remove(task);
  return timers.add(task, time);
}

StepWait* find_wait(const Task& task, StepWait::Role role, bool is_read) {
  StepWait* wait = task.step_waits;
  while (wait != nullptr && (wait->role != role || wait->is_read != is_read)) wait = wait->next;
  return wait;
}

template <class Test>
void drop_waits_if(Task& task, Test is_dropped) {
  for (StepWait** link = &task.step_waits; *link != nullptr;) {
    if (is_dropped(**link)) {
      std::exchange(*link, (*link)->next)->destroy();
    } else {
      link = &(*link)->next;
    }
  }
}

void park_in(Loop& loop, Task& task, StepWait& whole) {
  if (task.timer_is_set()) loop.timers.queue.remove(task);
  if (whole.is_over() || !whole.waiter.is_enlisted() ||
      (whole.waiter.is_interruptible() && interrupt_is_due(task))) {
    loop.ready.rotate(task);
  } else {
    park(loop, task, whole.waiter);
  }
}

// Before a step. False if the task has parked again.
[[gnu::noinline, gnu::flatten]] bool end_waits(Loop& loop, Task& task) {
  if (task.timer_is_set()) loop.timers.queue.remove(task);
  task.parked_on_timer = task.is_sleeping = false;
  if (task.is_open_to_waker) --loop.counts.open_waits;
  task.is_open_to_waker = false;

  StepWait* whole = find_wait(task, StepWait::Role::whole, false);
  if (whole != nullptr && !whole->is_over() && whole->advance() == Wait::pending) {
    park_in(loop, task, *whole);
    return false;
  }
  for (StepWait* wait = task.step_waits; wait != nullptr; wait = wait->next) {
    wait->stop_waiting();
    wait->is_read = true;
  }
  return true;
}

// Spares most uses of a channel or a lock their StepWait.
bool succeeds_at_once(const Task& task, const xtc_case_t& description) {
  return description.kind != nullptr && kind_of(description).succeeds_at_once != nullptr &&
         !task.may_be_interrupted() && current_loop()->turns.spend(Turns::wait_in_memory) &&
         kind_of(description).succeeds_at_once(description);
}

bool has_waits(const Task& task) {
  return task.step_waits != nullptr || task.timer_is_set() || task.is_sleeping ||
         task.parked_on_timer || task.is_open_to_waker;
}

// After a step that is not the last.
void end_turn(Loop& loop, Task& task, bool is_pending) {
  if (StepWait* whole = find_wait(task, StepWait::Role::whole, false))
    return park_in(loop, task, *whole);
  if (!task.is_sleeping && (!is_pending || task.was_woken)) return loop.ready.rotate(task);
  if (task.cancel_requested && cancel_is_due(task)) return loop.ready.rotate(task);
  loop.park(task, nullptr);
  count_wait_for_waker(loop, task);
}

[[gnu::noinline]] void end_task(Loop& loop, Task& task) {
  const auto drop_all = [&] {
    drop_waits_if(task, [](StepWait&) { return true; });
    if (task.timer_is_set()) loop.timers.queue.remove(task);
  };
  drop_all();  // first, since they point into what the clean-up frees
  clean_up(task);
  drop_all();
  task.result = 0;
  retire(loop, task);
}

}  // namespace

void StepWait::schedule_next_step() {
  Task& task = *waiter.task();
  if (!waiter.is_enlisted() || !wake_by(*waiter.loop(), task, waiter.wake_time()))
    task.was_woken = true;
}

void run_step(Loop& loop, Task& task) {
  if (has_waits(task) && !end_waits(loop, task)) return;
  task.was_woken = task.has_succeeded_at_once = false;
  int verdict = XTC_TASK_DONE;
  if (!task.cancel_requested || !cancel_is_due(task)) {
    auto* self = to_opaque<xtc_task_t>(TaskPool::handle_of(task));
    if (!call_contained("a step task",
                        [&] { verdict = task.step_function(self, task.argument); })) {
      task.status = XTC_E_INTERNAL;
    }
  }
  if (task.step_waits != nullptr) {
    drop_waits_if(task, [](StepWait& wait) { return wait.is_read; });
    if (find_wait(task, StepWait::Role::whole, false) == nullptr) task.is_owed_result = false;
  }

  if (verdict == XTC_TASK_PENDING || verdict == XTC_TASK_RESCHED) {
    return end_turn(loop, task, verdict == XTC_TASK_PENDING);
  }
  if (verdict != XTC_TASK_DONE) task.status = XTC_E_INVAL;
  end_task(loop, task);
}

Task* running_step(xtc_task_t* self) {
  Task* task = current_task();
  if (task == nullptr || task->is_fiber()) return nullptr;
  return TaskPool::handle_of(*task) == handle_from(self) ? task : nullptr;
}

int park_step_on(xtc_task_t* self, StepWait::Role role, const xtc_case_t& description) {
  Task* task = running_step(self);
  if (task == nullptr || find_wait(*task, role, false) != nullptr) return XTC_E_INVAL;
  StepWait* wait = nullptr;
  int status = StepWait::create(role, {&description, 1}, -1, wait);
  if (status != XTC_OK) return status;
  status = wait->advance();
  const bool is_awaited_result =
      role == StepWait::Role::task && static_cast<JoinWait&>(wait->only_wait()).has_ended();
  if (status < 0 && !is_awaited_result) {
    wait->destroy();
    return status;
  }
  if (status != Wait::pending) task->was_woken = true;
  wait->next = std::exchange(task->step_waits, wait);
  return XTC_OK;
}

}  // namespace xtc::core

using namespace xtc::core;

[[gnu::flatten]] int xtc_task_wait(const xtc_case_t* cases, size_t count, int64_t timeout) {
  Task* task = current_task();
  if (task == nullptr || task->is_fiber() || (cases == nullptr && count != 0) ||
      task->is_sleeping || find_wait(*task, StepWait::Role::whole, false) != nullptr) {
    return XTC_E_INVAL;
  }
  drop_waits_if(*task, [](StepWait& wait) { return wait.role == StepWait::Role::whole; });
  task->is_owed_result = false;
  task->has_succeeded_at_once = count == 1 && succeeds_at_once(*task, *cases);
  if (task->has_succeeded_at_once) return XTC_TASK_DONE;
  // A plain sleep, of which there may be millions, needs no record.
  if (count == 0 && timeout > 0 && !task->has_deadline && !task->timer_is_set() &&
      task->step_waits == nullptr &&
      current_loop()->timers.queue.add(*task, finite_deadline_after(timeout))) {
    task->is_sleeping = true;
    return XTC_TASK_PENDING;
  }
  StepWait* wait = nullptr;
  const int status = StepWait::create(StepWait::Role::whole, {cases, count}, timeout, wait);
  if (status != XTC_OK) return status;
  wait->next = std::exchange(task->step_waits, wait);
  wait->is_read = wait->begin() != Wait::pending;
  return wait->is_read ? XTC_TASK_DONE : XTC_TASK_PENDING;
}

int xtc_task_waited(size_t* chosen) {
  Task* task = current_task();
  if (task == nullptr || task->is_fiber()) return XTC_E_INVAL;
  task->is_owed_result = false;
  const StepWait* wait = find_wait(*task, StepWait::Role::whole, true);
  if (chosen != nullptr) *chosen = wait != nullptr ? wait->chosen : 0;
  if (wait == nullptr) return task->has_succeeded_at_once ? XTC_OK : XTC_E_AGAIN;
  errno = wait->error_number;
  return wait->status == Wait::interrupted ? XTC_E_ABORTED : wait->status;
}

int xtc_task_must_give_way(void) {
  const Task* task = current_task();
  if (task == nullptr) return 0;
  Turns& turns = current_loop()->turns;
  if (turns.spend(Turns::wait_in_memory)) return interrupt_is_due(*task);
  turns.give_way();
  return 1;
}

int xtc_task_park_on_timer(xtc_task_t* self, int64_t ns) {
  Task* task = running_step(self);
  if (task == nullptr || ns < 0 || task->parked_on_timer || task->is_sleeping) return XTC_E_INVAL;
  if (!wake_by(*current_loop(), *task, finite_deadline_after(ns))) return XTC_E_NOMEM;
  task->parked_on_timer = true;
  return XTC_OK;
}

int xtc_task_park_on_task(xtc_task_t* self, xtc_task_t* other) {
  return park_step_on(self, StepWait::Role::task,
                      make_case<JoinWait>(handle_from(other), JoinWait::for_result,
                                          static_cast<std::intptr_t*>(nullptr)));
}

int xtc_task_awaited(xtc_task_t* self, intptr_t* result) {
  const Task* task = running_step(self);
  if (task == nullptr) return XTC_E_INVAL;
  const StepWait* wait = find_wait(*task, StepWait::Role::task, true);
  if (wait == nullptr) return XTC_E_AGAIN;
  if (wait->status == XTC_OK && result != nullptr)
    *result = static_cast<JoinWait&>(wait->only_wait()).result();
  return wait->status;
}
