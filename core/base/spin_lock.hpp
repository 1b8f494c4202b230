// A lock for sections of a few instructions. All zeroes is unlocked.
#pragma once

#include <algorithm>
#include <atomic>

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#endif

#include "core/base/sanitizers.hpp"

namespace xtc::core {

// Idles for that many of the processor's pauses, each some tens of cycles.
void relax(unsigned pauses);

// Whether spinning for another thread has paid lately. Each spin in vain doubles the number that
// are then skipped.
class SpinHistory {
 public:
  bool take_turn() {
    if (to_skip_ == 0) return true;
    --to_skip_;
    return false;
  }
  void note(bool has_paid) {
    constexpr unsigned most = 1024;
    backoff_ = has_paid ? 0 : std::min(backoff_ * 2 + 1, most);
    to_skip_ = backoff_ / 2;
  }

 private:
  unsigned to_skip_ = 0;
  unsigned backoff_ = 0;
};

// Paces a thread that waits for another to finish something short. It spins, then yields, then
// sleeps, since the other may need this very core and may have a lower priority.
class Backoff {
 public:
  void pause();

 private:
  unsigned pauses_ = 0;
};

class SpinLock {
 public:
  bool try_lock() {
    if (locked_.exchange(1, std::memory_order_acquire) != 0) return false;
    sanitizers::acquire(this);
    return true;
  }
  // If it is taken, it first stays away for that many pauses.
  void lock(unsigned pauses = 0) {
#if __has_include(<sys/single_threaded.h>)
    // As glibc's own mutexes do.
    if (__libc_single_threaded != 0) return locked_.store(1, std::memory_order_relaxed);
#endif
    if (!try_lock()) lock_contended(pauses);
  }
  void unlock() {
    sanitizers::release(this);
    locked_.store(0, std::memory_order_release);
  }

 private:
  void lock_contended(unsigned pauses);

  std::atomic<unsigned> locked_{0};  // word-sized, for RISC-V
};

}  // namespace xtc::core
