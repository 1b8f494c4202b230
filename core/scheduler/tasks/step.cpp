#include "core/scheduler/tasks/step.hpp"

#include <optional>
#include <utility>

#include "core/scheduler/blocks.hpp"
#include "core/scheduler/fibers/park.hpp"
#include "core/scheduler/tasks/cancel.hpp"
#include "core/scheduler/tasks/join.hpp"
#include "core/scheduler/tasks/lifecycle.hpp"

namespace xtc::core {

// A step task's waits for a descriptor and for another task. It has these only around such a wait.
struct StepParks {
  StepParks() {}  // NOLINT(modernize-use-equals-default): which would have the waits zeroed first

  std::optional<FdWait> descriptor;
  std::optional<Join> join;
  int awaited_status = XTC_E_AGAIN;  // what came of the last join
  std::intptr_t awaited_result = 0;
};

namespace {

// Null if memory has run out.
StepParks* parks_of(Task& task) {
  if (task.parks == nullptr) task.parks = new_block<StepParks>();
  return task.parks;
}

[[gnu::noinline]] void withdraw(Loop& loop, StepParks& parks) {
  if (parks.descriptor) loop.reactor().disarm(*parks.descriptor);
  parks.awaited_status = parks.join ? parks.join->status : XTC_E_AGAIN;
  parks.awaited_result = parks.join ? parks.join->result : 0;
  parks.descriptor.reset();
  parks.join.reset();
}

[[gnu::always_inline]] inline void withdraw_waits(Loop& loop, Task& task) {
  if (task.timer_is_set()) loop.timers.remove(task);
  if (task.parks != nullptr) withdraw(loop, *task.parks);
  if (task.awaits_waker) {
    task.awaits_waker = false;
    --loop.open_waits;
  }
}

[[gnu::always_inline]] inline void drop_unused_parks(Task& task) {
  if (task.parks != nullptr && !task.parks->descriptor && !task.parks->join) {
    delete_block(std::exchange(task.parks, nullptr));
  }
}

void open_wait_if_wakeable(Loop& loop, Task& task) {
  if (!task.has_waker || task.awaits_waker) return;
  task.awaits_waker = true;
  ++loop.open_waits;
}

// The running step task, if `self` is its handle.
Task* running_step(xtc_task_t* self) {
  Task* task = current_task();
  if (task == nullptr || task->is_fiber()) return nullptr;
  return TaskPool::handle_of(*task) == handle_from(self) ? task : nullptr;
}

}  // namespace

void run_step(Loop& loop, Task& task) {
  withdraw_waits(loop, task);
  task.wake = Wake::none;
  int verdict = XTC_TASK_DONE;
  if (!cancel_is_due(task)) {
    auto* self = to_opaque<xtc_task_t>(TaskPool::handle_of(task));
    if (!call_contained("a step task",
                        [&] { verdict = task.step_function(self, task.argument); })) {
      task.status = XTC_E_INTERNAL;
    }
  }

  drop_unused_parks(task);
  if (verdict == XTC_TASK_PENDING && task.wake == Wake::none && !cancel_is_due(task)) {
    loop.set_aside(task);
    open_wait_if_wakeable(loop, task);
  } else if (verdict == XTC_TASK_PENDING || verdict == XTC_TASK_RESCHED) {
    loop.ready.rotate(task);
  } else {
    if (verdict != XTC_TASK_DONE) task.status = XTC_E_INVAL;
    clean_up(task);
    withdraw_waits(loop, task);
    drop_unused_parks(task);
    task.result = 0;
    loop.retire(task);
  }
}

void note_waker(Loop* loop, Task& task) {
  task.has_waker = true;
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
  if (task == nullptr) return XTC_E_INVAL;
  StepParks* parks = parks_of(*task);
  if (parks == nullptr) return XTC_E_NOMEM;
  if (parks->descriptor) return XTC_E_INVAL;
  const int status = arm_for(*task, parks->descriptor.emplace(), fd, interest);
  if (status != XTC_OK) parks->descriptor.reset();
  return status;
}

int xtc_task_park_on_task(xtc_task_t* self, xtc_task_t* other) {
  Task* task = running_step(self);
  if (task == nullptr) return XTC_E_INVAL;
  StepParks* parks = parks_of(*task);
  if (parks == nullptr) return XTC_E_NOMEM;
  if (parks->join) return XTC_E_INVAL;
  const int status = parks->join.emplace(*current_loop(), *task).begin(handle_from(other));
  if (status != XTC_OK) parks->join.reset();
  return status;
}

int xtc_task_awaited(xtc_task_t* self, intptr_t* result) {
  const Task* task = running_step(self);
  if (task == nullptr) return XTC_E_INVAL;
  if (task->parks == nullptr) return XTC_E_AGAIN;
  if (task->parks->awaited_status == XTC_OK && result != nullptr) {
    *result = task->parks->awaited_result;
  }
  return task->parks->awaited_status;
}
