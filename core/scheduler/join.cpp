// xtc_await in its three forms: from a task, after the end, and from thread code.
#include "core/scheduler/join.hpp"

#include <condition_variable>
#include <mutex>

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

int report(const Waiter& waiter, std::intptr_t* result) {
  if (waiter.status == XTC_OK && result != nullptr) *result = waiter.result;
  return waiter.status;
}

}  // namespace

// Travels to the other loop, waits there, and brings the result back.
struct Join::Courier : Letter, Waiter {
  Join* join = nullptr;  // null once the wait is given up; only the home loop touches it
  Handle home = Handle::none;
  bool is_open_wait = false;

  Letter& turn_home() {
    to = home;
    open = [](Letter& letter, Loop*, Task*) -> Letter* {
      auto& self = static_cast<Courier&>(letter);
      if (Join* waiting = self.join) {
        waiting->dismiss_courier();
        waiting->status = self.status;
        waiting->result = self.result;
        waiting->notify(*waiting);
      }
      delete_block(&self);
      return nullptr;
    };
    return *this;
  }
};

[[gnu::always_inline]] inline int Join::begin_inline(Handle target) {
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

int Join::begin(Handle target) { return begin_inline(target); }

int Join::send_courier(Handle target) {
  if (!flags_for_user(target)) return XTC_E_INVAL;
  courier_ = new_block<Courier>();
  if (courier_ == nullptr) return XTC_E_NOMEM;
  courier_->join = this;
  courier_->home = TaskPool::handle_of(self_);
  courier_->to = target;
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

void Join::dismiss_courier() {
  loop_.open_waits -= courier_->is_open_wait;
  courier_->join = nullptr;
  courier_ = nullptr;
}

namespace {

[[gnu::always_inline]] inline int await_in_fiber(Task& self, Handle target, std::intptr_t* result) {
  check_cancel(self);
  Join join(*current_loop(), self);
  if (const int status = join.begin_inline(target); status != XTC_OK) return status;
  if (!join.is_over() && park(self) == Wake::cancelled) return XTC_E_AGAIN;
  return report(join, result);
}

// Step tasks and timer callbacks cannot wait, but may read a result that is there.
int read_result(Handle target, std::intptr_t* result) {
  const auto read = [&](Task* task) {
    if (task == nullptr || task->state != Task::State::ended) return int{XTC_E_INVAL};
    Waiter waiter;
    take_end_or_queue(waiter, task);
    return report(waiter, result);
  };
  if (Task* task = find_local(target)) return read(task);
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
      Waiter waiter;
      if (task->state == Task::State::ended && take_end_or_queue(waiter, task)) {
        return report(waiter, result);
      }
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
  const int status = await_in_fiber(*self, handle_from(task), result);
  if (status == XTC_E_AGAIN) unwind(*self);  // only now, with the wait withdrawn
  return status;
}
