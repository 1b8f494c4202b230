// The tasks that are ready, first in, first out.
//
// They form a ring, and the running task stays at its front until its turn is over. So a yield
// changes no link, and waking a task takes no memory and cannot fail.
#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "core/scheduler/task.hpp"

namespace xtc::core {

class RunQueue {
 public:
  // A count of turns.
  using Position = std::uint64_t;

  bool empty() const { return size_ == 0; }
  std::size_t size() const { return size_; }
  Task& front() const { return *back_->next_ready; }

  // How many turns are over, and how many will be once every task that is here has had one.
  Position position() const { return position_; }
  Position end_position() const { return position_ + size_; }

  void push(Task& task) {
    if (size_++ == 0) back_ = &task;
    task.next_ready = back_->next_ready;
    back_->next_ready = &task;
    back_ = &task;
  }

  // Right behind the front task, which must exist.
  void push_second(Task& task) {
    assert(!empty());
    Task& first = front();
    task.next_ready = std::exchange(first.next_ready, &task);
    if (size_++ == 1) back_ = &task;
  }

  // While no task is running.
  void push_front(Task& task) {
    Task* const back = empty() ? &task : back_;
    push(task);
    back_ = back;
  }

  // The same for a task that is queued already. The search for what is before it begins at `from`,
  // which is queued too, and gives the place to begin the next one.
  Task& move_to_front(Task& task, Task& from) {
    if (&task == &front()) return from;
    Task* before = &from;
    while (before->next_ready != &task) before = before->next_ready;
    before->next_ready = task.next_ready;
    if (back_ == &task) back_ = before;
    --size_;
    push_front(task);
    return *before;
  }

  // While no task is running: moves the tasks up to `last` to the back, in order.
  void rotate_through(Task& last) { back_ = &last; }
  bool is_last(const Task& task) const { return &task == back_; }

  // The front task's turn is over, and it has the next one too.
  void repeat_turn() { ++position_; }

  // Each ends the turn of `front`, which must be the front task: it leaves, or goes to the back.
  void pop(const Task& front) {
    assert(!empty() && &front == back_->next_ready);
    back_->next_ready = front.next_ready;
    --size_;
    ++position_;
  }
  void rotate(Task& front) {
    assert(!empty() && &front == back_->next_ready);
    back_ = &front;
    ++position_;
  }

 private:
  Task* back_ = nullptr;  // stale while the queue is empty
  Position position_ = 0;
  std::size_t size_ = 0;
};

}  // namespace xtc::core
