// Other threads.
#pragma once

#include <atomic>

#include "harness/guest/checks/support/callback.hpp"

namespace xtc::guest {

// A thread that is joined at the end of the scope.
class Thread {
 public:
  template <class F>
  explicit Thread(F body) {
    const Callback<void, F> callback(body);
    start(callback.call, callback.argument);
  }
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;
  ~Thread();

 private:
  void start(void (*function)(void*), void* argument);
  void* thread_ = nullptr;  // a std::thread, whose header is slow to compile
};

// Blocks the thread until the flag is set.
void wait_for(const std::atomic<bool>& flag);
// Different on each live thread, and read afresh on each call.
const void* thread_tag();

}  // namespace xtc::guest
