// What the scheduler should do, as plainly as it can be said. Tasks are numbers. A task tells the
// model each thing that it is about to do, and calls resume() whenever it gets the processor.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "harness/guest/checks/support.hpp"

namespace xtc::guest {

class SchedulerModel {
 public:
  enum class State {
    running,
    ready,  // in the queue
    sleeping,
    unordered,  // will run, at a place in the queue that the contract leaves open
    awaiting,
    receiving,
    parked,
    vanishing,  // cancelled with no stack to unwind, so its end cannot be watched
    ended
  };

  struct Task {
    State state = State::ready;
    bool has_stack = false;
    bool cancelled = false;
    bool woken = false;
    int sent = 0;
    int received = 0;
    std::int64_t deadline = 0;
    std::vector<int> awaiters{};
  };

  const Task& operator[](int id) const { return tasks_[id]; }
  int size() const { return static_cast<int>(tasks_.size()); }
  bool any(State state) const {
    return std::any_of(tasks_.begin(), tasks_.end(),
                       [&](const Task& t) { return t.state == state; });
  }

  int spawn() {
    tasks_.emplace_back();
    queue_.push_back(size() - 1);
    return size() - 1;
  }

  // What is wrong with this task running now, or null.
  const char* resume(int id, bool has_stack) {
    Task& task = tasks_[id];
    if (task.state == State::ready) {
      if (queue_.front() != id) return "ran ahead of its turn";
      queue_.erase(queue_.begin());
    } else if (task.state == State::sleeping) {
      if (xtc_now_ns() < task.deadline) return "woke early";
    } else if (task.state != State::unordered && task.state != State::running) {
      return "ran though nothing woke it";
    }
    task.state = State::running;
    task.has_stack = has_stack;
    return nullptr;
  }

  void yield(int id) { enqueue(id); }

  void sleep(int id, std::int64_t ns) {
    tasks_[id].state = State::sleeping;
    tasks_[id].deadline = xtc_now_ns() + ns;
  }

  void await(int id, int other) {
    if (tasks_[other].state == State::ended) return;
    const bool is_vanishing = tasks_[other].state == State::vanishing;
    tasks_[id].state = is_vanishing ? State::unordered : State::awaiting;
    tasks_[other].awaiters.push_back(id);
  }

  // These two give the number of the message.
  int send(int to) {
    if (tasks_[to].state == State::receiving) enqueue(to);
    return tasks_[to].sent++;
  }
  int receive(int id) {
    if (tasks_[id].received == tasks_[id].sent) tasks_[id].state = State::receiving;
    return tasks_[id].received++;
  }

  void wake(int id) {
    if (tasks_[id].state == State::parked) enqueue(id);
    tasks_[id].woken = true;
  }
  void park(int id) {
    if (!tasks_[id].woken) tasks_[id].state = State::parked;
  }
  void unpark(int id) { tasks_[id].woken = false; }

  void cancel(int id) {
    Task& task = tasks_[id];
    if (task.state == State::ended || task.cancelled) return;
    task.cancelled = true;
    if (task.state == State::ready && !task.has_stack) {
      std::erase(queue_, id);
      task.state = State::vanishing;
      for (const int awaiter : task.awaiters) {
        if (tasks_[awaiter].state == State::awaiting) tasks_[awaiter].state = State::unordered;
      }
    } else if (task.state == State::sleeping) {
      task.state = State::unordered;  // its timer may have queued it already
    } else if (is_blocked(task.state)) {
      enqueue(id);
    }
  }

  void end(int id) {
    tasks_[id].state = State::ended;
    for (const int awaiter : tasks_[id].awaiters) {
      if (tasks_[awaiter].state == State::awaiting) enqueue(awaiter);
    }
  }

 private:
  static bool is_blocked(State state) {
    return state == State::awaiting || state == State::receiving || state == State::parked;
  }

  void enqueue(int id) {
    tasks_[id].state = State::ready;
    queue_.push_back(id);
  }

  std::vector<Task> tasks_;
  std::vector<int> queue_;
};

}  // namespace xtc::guest
