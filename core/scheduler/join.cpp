// xtc_await in its three forms: from a task, after the end, and from thread code.
#include "core/scheduler/join.hpp"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "core/scheduler/park.hpp"
#include "core/scheduler/routing.hpp"

namespace xtc::core {
namespace {

// Gives the waiter the task's end and true, or queues it for that.
bool take_end_or_queue(Waiter& waiter, Task* task) {
  if (task == nullptr) {
    waiter.status = XTC_E_INVAL;
  } else if (task->state == Task::State::ended) {
    waiter.status = task->status;
    waiter.result = task->result;
  } else {
    task->waiters.push(waiter);
    return false;
  }
  return true;
}

// From a task that has ended, or a waiter that has been told.
int report(const auto& end, std::intptr_t* result) {
  if (end.status == XTC_OK && result != nullptr) *result = end.result;
  return end.status;
}

}  // namespace

// Travels to the other loop, waits there, and brings the result back. If the wait is given up, a
// recall follows it, or a task that lives long would collect couriers without end.
struct Join::Courier : Letter, Waiter {
  struct Recall : Letter {
    Courier* courier;
  };

  Join* join = nullptr;  // null once the wait is given up; only the home loop touches it
  Handle home = Handle::none;
  bool is_open_wait = false;
  Recall recall{{}, this};
  std::atomic<int> journeys{1};  // its own, and the recall's

  void end_journey() {
    if (--journeys == 0) delete_block(this);
  }

  Letter& turn_home() {
    to = home;
    open = [](Letter& letter, Loop*, Task*) -> Letter* {
      auto& self = static_cast<Courier&>(letter);
      if (Join* waiting = self.join) {
        waiting->part_from_courier();
        waiting->status = self.status;
        waiting->result = self.result;
        waiting->notify(*waiting);
      }
      self.end_journey();
      return nullptr;
    };
    return *this;
  }

  void send_recall() {
    ++journeys;
    recall.open = [](Letter& letter, Loop*, Task* task) -> Letter* {
      Courier& self = *static_cast<Recall&>(letter).courier;
      if (task != nullptr && self.linked()) {
        task->waiters.remove(self);
        --self.journeys;
      }
      self.end_journey();
      return nullptr;
    };
    post(recall);
  }
};

int Join::begin(Handle target) {
  notify = [](Waiter& waiter) {
    auto& self = static_cast<Join&>(waiter);
    self.loop_.wake(self.self_);
  };
  target_ = loop_.find(target);
  if (target_ == nullptr) [[unlikely]] {
    return send_courier(target);
  }
  if (target_ == &self_) return XTC_E_DEADLK;
  if (!target_->handle_kept && !flags_for_user(target)) return XTC_E_INVAL;
  if (take_end_or_queue(*this, target_)) notify(*this);
  return XTC_OK;
}

int Join::send_courier(Handle target) {
  if (!flags_for_user(target)) return XTC_E_INVAL;
  courier_ = new_block<Courier>();
  if (courier_ == nullptr) return XTC_E_NOMEM;
  courier_->join = this;
  courier_->home = TaskPool::handle_of(self_);
  courier_->to = courier_->recall.to = target;
  courier_->notify = [](Waiter& waiter) { post(static_cast<Courier&>(waiter).turn_home()); };
  courier_->open = [](Letter& letter, Loop*, Task* task) {
    auto& self = static_cast<Courier&>(letter);
    return take_end_or_queue(self, task) ? &self.turn_home() : nullptr;
  };
  {
    // An executor sees all its loops, and so can tell a deadlock among them.
    const Visit visit(target);
    courier_->is_open_wait = visit.is_stale() || visit.inbox().runner != loop_.coordinator();
  }
  loop_.open_waits += courier_->is_open_wait;
  post(*courier_);
  return XTC_OK;
}

Join::Courier& Join::part_from_courier() {
  loop_.open_waits -= courier_->is_open_wait;
  courier_->join = nullptr;
  return *std::exchange(courier_, nullptr);
}

void Join::recall_courier() { part_from_courier().send_recall(); }

namespace {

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
  if (!flags_for_user(target)) return XTC_E_INVAL;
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
  return waiting_call([&] { return await_in_fiber(*self, handle_from(task), result); });
}
