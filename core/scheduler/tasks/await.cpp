// xtc_await in its three forms: from a fiber, after the end, and from thread code.
#include <condition_variable>
#include <mutex>

#include "core/scheduler/fibers/park.hpp"
#include "core/scheduler/mail/routing.hpp"
#include "core/scheduler/tasks/join.hpp"

namespace xtc::core {
namespace {

// From a task that has ended, or a waiter that has been told.
int report(const auto& end, std::intptr_t* result) {
  if (end.status == XTC_OK && result != nullptr) *result = end.result;
  return end.status;
}

[[gnu::noinline]] int await_in_fiber(Task& self, Handle target, std::intptr_t* result) {
  {
    Join join(*current_loop(), self);
    if (const int status = join.begin(target); status != XTC_OK) return status;
    if (join.is_over() || park(self) != Wake::cancelled) return report(join, result);
  }
  unwind(self);
}

// Step tasks and timer callbacks cannot wait, but may read a result that is there.
int read_result(Handle target, std::intptr_t* result) {
  const auto read = [&](const Task* task) {
    return task != nullptr && task->state == Task::State::ended ? report(*task, result)
                                                                : XTC_E_INVAL;
  };
  if (const Task* task = find_local(target)) return read(task);
  const Visit visit(target);
  return read(visit.is_stale() ? nullptr : visit.task());
}

int block_until_end(Handle target, std::intptr_t* result) {
  struct Sleeper : Letter, Waiter {
    std::mutex mutex;
    std::condition_variable changed;
    bool told = false;
  } sleeper;
  sleeper.to = target;
  sleeper.notify = [](Waiter& waiter) {
    auto& self = static_cast<Sleeper&>(waiter);
    const std::lock_guard lock(self.mutex);
    self.told = true;
    self.changed.notify_one();
  };
  sleeper.open = [](Letter& letter, Loop*, Task* task) -> Letter* {
    auto& self = static_cast<Sleeper&>(letter);
    if (take_end_or_queue(self, task)) self.notify(self);
    return nullptr;
  };
  post(sleeper);
  std::unique_lock lock(sleeper.mutex);
  sleeper.changed.wait(lock, [&] { return sleeper.told; });
  return report(sleeper, result);
}

int drive_until_end(Runner& claimed, Handle target, std::intptr_t* result) {
  struct Driver : Waiter {
    Runner* runner;
  } driver{{}, &claimed};
  driver.notify = [](Waiter& waiter) { static_cast<Driver&>(waiter).runner->stop(); };
  // Nothing runs before or after run_claimed, so the task is ours to touch.
  const auto touch = [&](auto operation) {
    const Visit visit(target);
    return operation(visit.is_stale() ? nullptr : TaskPool::find(target, visit.inbox()));
  };
  if (!touch([&](Task* task) { return take_end_or_queue(driver, task); })) {
    const int status = claimed.run_claimed();
    if (driver.status == XTC_E_AGAIN) {
      touch([&](Task* task) { task->waiters.remove(driver); });
      driver.status = status;
    }
  }
  claimed.unclaim();
  return report(driver, result);
}

[[gnu::noinline]] int await_outside_fiber(Handle target, std::intptr_t* result) {
  if (current_loop() != nullptr) return read_result(target, result);
  if (is_stale_for_user(target)) return XTC_E_INVAL;
  Runner* idle = nullptr;
  {
    const Visit visit(target);
    if (visit.is_stale()) return XTC_E_INVAL;
    if (Task* task = visit.task()) {
      if (task->state == Task::State::ended) return report(*task, result);
      idle = visit.inbox().runner;
    }
  }
  if (idle != nullptr && idle->claim()) return drive_until_end(*idle, target, result);
  return block_until_end(target, result);
}

}  // namespace
}  // namespace xtc::core

using namespace xtc::core;

int xtc_await(xtc_task_t* task, intptr_t* result) {
  Task* self = current_fiber();
  if (self == nullptr) return await_outside_fiber(handle_from(task), result);
  check_cancel(*self);
  const Task* target = find_local(handle_from(task));
  if (target != nullptr && target->state == Task::State::ended) return report(*target, result);
  return waiting_call(*current_loop(),
                      [&] { return await_in_fiber(*self, handle_from(task), result); });
}
