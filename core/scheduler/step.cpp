#include "core/scheduler/step.hpp"

#include <utility>

#include "core/scheduler/blocks.hpp"
#include "core/scheduler/cancel.hpp"
#include "core/scheduler/join.hpp"
#include "core/scheduler/lifecycle.hpp"
#include "core/scheduler/park.hpp"

namespace xtc::core {
namespace {

void withdraw_descriptor(Loop& loop, Task::StepParks& parks) {
  if (parks.descriptor == nullptr) return;
  loop.reactor().disarm(*parks.descriptor);
  delete_block(std::exchange(parks.descriptor, nullptr));
}

void withdraw_join(Task::StepParks& parks) {
  parks.awaited_status = XTC_E_AGAIN;
  if (parks.join == nullptr) return;
  parks.awaited_status = parks.join->status;
  parks.awaited_result = parks.join->result;
  delete_block(std::exchange(parks.join, nullptr));
}

[[gnu::always_inline]] inline void withdraw_parks(Loop& loop, Task& task) {
  if (task.timer_is_set()) loop.timers.remove(task);
  withdraw_descriptor(loop, task.parks);
  withdraw_join(task.parks);
  if (std::exchange(task.parks.in_open_wait, false)) --loop.open_waits;
}

void open_wait_if_wakeable(Loop& loop, Task& task) {
  if (task.parks.has_waker && !std::exchange(task.parks.in_open_wait, true)) ++loop.open_waits;
}

// The running step task, if `self` is its handle.
Task* running_step(xtc_task_t* self) {
  Task* task = current_task();
  if (task == nullptr || task->is_fiber()) return nullptr;
  return TaskPool::handle_of(*task) == handle_from(self) ? task : nullptr;
}

}  // namespace

void run_step(Loop& loop, Task& task) {
  withdraw_parks(loop, task);
  task.wake = Wake::none;
  int verdict = XTC_TASK_DONE;
  if (!cancel_is_due(task)) {
    auto* self = to_opaque<xtc_task_t>(TaskPool::handle_of(task));
    if (!call_contained("a step task",
                        [&] { verdict = task.step_function(self, task.argument); })) {
      task.status = XTC_E_INTERNAL;
    }
  }

  if (verdict == XTC_TASK_PENDING && task.wake == Wake::none && !cancel_is_due(task)) {
    task.state = Task::State::parked;
    open_wait_if_wakeable(loop, task);
  } else if (verdict == XTC_TASK_PENDING || verdict == XTC_TASK_RESCHED) {
    loop.ready.push(task);
  } else {
    if (verdict != XTC_TASK_DONE) task.status = XTC_E_INVAL;
    task.result = 0;
    clean_up(task);
    withdraw_parks(loop, task);
    loop.retire(task);
  }
}

void note_waker(Loop* loop, Task& task) {
  task.parks.has_waker = true;
  if (task.state == Task::State::parked) open_wait_if_wakeable(*loop, task);
}

}  // namespace xtc::core

using namespace xtc::core;

int xtc_task_park_on_timer(xtc_task_t* self, int64_t ns) {
  Task* task = running_step(self);
  if (task == nullptr || ns < 0 || task->timer_is_set()) return XTC_E_INVAL;
  current_loop()->timers.add(*task, finite_deadline_after(ns));
  return XTC_OK;
}

int xtc_task_park_on_fd(xtc_task_t* self, int fd, uint32_t interest) {
  Task* task = running_step(self);
  if (task == nullptr || task->parks.descriptor != nullptr) return XTC_E_INVAL;
  FdWait* wait = new_block<FdWait>();
  if (wait == nullptr) return XTC_E_NOMEM;
  const int status = arm_for(*task, *wait, fd, interest);
  if (status == XTC_OK) {
    task->parks.descriptor = wait;
  } else {
    delete_block(wait);
  }
  return status;
}

int xtc_task_park_on_task(xtc_task_t* self, xtc_task_t* other) {
  Task* task = running_step(self);
  if (task == nullptr || task->parks.join != nullptr) return XTC_E_INVAL;
  Join* join = new_block<Join>(*current_loop(), *task);
  if (join == nullptr) return XTC_E_NOMEM;
  const int status = join->begin(handle_from(other));
  if (status == XTC_OK) {
    task->parks.join = join;
  } else {
    delete_block(join);
  }
  return status;
}

int xtc_task_awaited(xtc_task_t* self, intptr_t* result) {
  const Task* task = running_step(self);
  if (task == nullptr) return XTC_E_INVAL;
  if (task->parks.awaited_status == XTC_OK && result != nullptr) {
    *result = task->parks.awaited_result;
  }
  return task->parks.awaited_status;
}
