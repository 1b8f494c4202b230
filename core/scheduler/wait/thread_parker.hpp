// How a plain thread parks.
//
// Mostly it sleeps. If it waits for a descriptor, it sleeps in a small loop of its own, which a
// close can reach. If it waits for a task whose loop or executor nobody is running, it runs that.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>

#include "core/base/list.hpp"
#include "core/scheduler/loop.hpp"

namespace xtc::core {

class ThreadParker : public List<ThreadParker>::Node {
 public:
  ThreadParker() = default;
  ~ThreadParker();

  // Returns at a wake or the deadline, or sooner. An error is for the wait to end with: the runner
  // was stopped, is deadlocked, or may not run here.
  int park(const Waiter& waiter, Deadline deadline);
  void wake(Waiter& waiter);

  // For Wait::enlist.
  int open_reactor(Reactor*& out);
  void depend_on(Inbox& root) { root_ = &root; }
  // Lets it run the cancelled tasks of a loop that is pinned to another thread.
  void allow_clean_up_anywhere() { cleans_up_anywhere_ = true; }

  // From the runner that it depends on, with that locked.
  void tell_run_ended(int status);

 private:
  int run_or_await_runner(const Waiter& waiter, Deadline deadline);
  int run(Runner& claimed, const Waiter& waiter, const RunLimits& limits);
  int poll(const Waiter& waiter, Deadline deadline);
  void sleep(const Waiter& waiter, Deadline deadline);
  bool begin_driving(Runner* runner, const Waiter& waiter);

  Inbox* root_ = nullptr;
  bool cleans_up_anywhere_ = false;
  std::unique_ptr<Loop> own_loop_;

  std::mutex mutex_;  // guards the rest
  std::condition_variable changed_;
  Runner* driving_ = nullptr;
  bool run_has_ended_ = false;
  int run_status_ = XTC_OK;
};

}  // namespace xtc::core
