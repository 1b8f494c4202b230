#include "core/scheduler/tasks/join.hpp"

#include <atomic>
#include <utility>

#include "core/scheduler/mail/routing.hpp"

namespace xtc::core {

bool take_end_or_queue(Waiter& waiter, Task* task) {
  if (task == nullptr) {
    waiter.status = XTC_E_INVAL;
  } else if (task->state == Task::State::ended) {
    waiter.status = task->status;  // NOLINT(bugprone-signed-char-misuse): a code, not a character
    waiter.result = task->result;
  } else {
    task->waiters.push(waiter);
    return false;
  }
  return true;
}

// Travels to the other loop, waits there, and brings the result back. If the wait is given up, a
// recall follows it, or a task that lives long would collect couriers without end.
struct Join::Courier : Letter, Waiter {
  struct Recall : Letter {
    Courier* courier;
  };

  Join* join = nullptr;  // null once the wait is given up; only the home loop touches it
  Handle home{};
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
  if (!target_->handle_kept && is_stale_for_user(target)) return XTC_E_INVAL;
  if (take_end_or_queue(*this, target_)) notify(*this);
  return XTC_OK;
}

int Join::send_courier(Handle target) {
  if (is_stale_for_user(target)) return XTC_E_INVAL;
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

}  // namespace xtc::core
