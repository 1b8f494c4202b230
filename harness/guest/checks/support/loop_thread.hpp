// A loop that a thread of its own runs until the end of the scope.
#pragma once

#include <xtc/loop.hpp>
#include <xtc/sync.hpp>

#include "harness/guest/checks/support/threads.hpp"

namespace xtc::guest {

// What is left on it at the end is cancelled.
class LoopThread : public Loop {
 public:
  LoopThread() { wait_for(is_running_); }
  ~LoopThread() { stop(); }

 private:
  void serve() {
    spawn([this] {
      is_running_ = true;
      Semaphore(0).acquire();
    }).detach();
    run();
  }

  std::atomic<bool> is_running_{false};
  Thread thread_{[this] { serve(); }};
};

}  // namespace xtc::guest
