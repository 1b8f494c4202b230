// The tasks that are ready, first in, first out.
//
// It is an array rather than a list so that a switch can prefetch several tasks ahead. Room is
// reserved when a task is spawned, so waking one cannot fail.
#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <utility>

namespace xtc::core {

struct Task;

class RunQueue {
 public:
  bool empty() const { return popped_ == pushed_; }
  std::size_t size() const { return pushed_ - popped_; }

  // Both counts wrap around.
  std::size_t pushed() const { return pushed_; }
  std::size_t popped() const { return popped_; }
  bool has_reached(std::size_t position) const { return position - popped_ - 1 >= size(); }

  void push(Task& task) { tasks_[pushed_++ & mask_] = &task; }
  Task& pop() { return *tasks_[popped_++ & mask_]; }
  // Pops the first task and pushes this one.
  void rotate(Task& task) {
    const std::size_t last = pushed_ & mask_;
    ++popped_;
    ++pushed_;
    tasks_[last] = &task;
  }
  Task& peek(std::size_t ahead = 0) const { return *tasks_[(popped_ + ahead) & mask_]; }

  // `capacity` is a power of two, and at least size().
  bool resize(std::size_t capacity) {
    std::unique_ptr<Task*[]> tasks(new (std::nothrow) Task*[capacity]);
    if (!tasks) return false;
    for (std::size_t i = popped_; i != pushed_; ++i) tasks[i & (capacity - 1)] = tasks_[i & mask_];
    tasks_ = std::move(tasks);
    mask_ = capacity - 1;
    return true;
  }

 private:
  std::unique_ptr<Task*[]> tasks_;
  std::size_t mask_ = 0;
  std::size_t popped_ = 0;
  std::size_t pushed_ = 0;
};

}  // namespace xtc::core
