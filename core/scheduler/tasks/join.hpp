// One task's wait for another, on the same loop or not.
#pragma once

#include "core/scheduler/loop.hpp"

namespace xtc::core {

// Gives the waiter the task's end and true, or queues it for that. A null task is a stale handle.
bool take_end_or_queue(Waiter& waiter, Task* task);

class Join : public Waiter {
 public:
  Join(Loop& loop, Task& self) : loop_(loop), self_(self) {}
  Join(const Join&) = delete;
  Join& operator=(const Join&) = delete;
  ~Join() {
    if (linked()) target_->waiters.remove(*this);
    if (courier_ != nullptr) recall_courier();
  }

  // Wakes `self` once `status` is known, which may be at once.
  int begin(Handle target);
  bool is_over() const { return status != XTC_E_AGAIN; }

 private:
  struct Courier;

  int send_courier(Handle target);
  Courier& part_from_courier();
  void recall_courier();

  Loop& loop_;
  Task& self_;
  Task* target_ = nullptr;
  Courier* courier_ = nullptr;
};

}  // namespace xtc::core
