// A spin lock that costs no atomic operation while only one user takes it. All zeroes is unlocked.
//
// Most channels, mutexes and mailboxes are used by one loop. After a run of acquisitions that user
// is favoured, and enters with plain stores. Anybody else takes the favour away first, by having
// the kernel put a memory barrier on every core of the process, which takes microseconds.
#pragma once

#include <atomic>
#include <cstdint>

#include "core/base/lifetime.hpp"
#include "core/base/spin_lock.hpp"

namespace xtc::core {

class BiasedLock {
 public:
  // `user` stands for something that runs on one thread at a time. Null is never favoured.
  class Guard {
   public:
    [[gnu::always_inline]] Guard(BiasedLock& lock, const void* user)
        : lock_(lock), is_favoured_(lock.enter_if_favoured(user)) {
      if (!is_favoured_) [[unlikely]] {
        lock.lock_unfavoured(user);
      }
    }
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;
    [[gnu::always_inline]] ~Guard() {
      if (is_favoured_) [[likely]] {
        lock_.leave();
      } else {
        lock_.unlock_unfavoured();
      }
    }

   private:
    BiasedLock& lock_;
    bool is_favoured_;
  };

  // Gives body() under the lock, or false at once if `user` is not favoured. It makes no call of
  // its own, so a function that has nothing else to do needs no frame. `body` must not throw.
  template <class Body>
  [[gnu::always_inline]] bool if_favoured(const void* user, Body body) {
    if (!enter_if_favoured(user)) [[unlikely]] {
      return false;
    }
    const bool result = body();
    leave();
    return result;
  }

  // Asks the system for the barrier. That is slow once the process has several threads.
  static void prepare();
  static bool has_barrier() { return has_barrier_.load(std::memory_order_relaxed); }
  static void barrier();

  // For a new lock, which nobody else can reach yet.
  void favour(const void* user) {
    if (!has_barrier()) return;
    candidate_ = user;
    has_favoured_ = true;
    note_process();
    favoured_.store(user, std::memory_order_relaxed);
  }
  bool favours(const void* user) const {
    return __builtin_expect(user != nullptr, true) &&
           __builtin_expect(favoured_.load(std::memory_order_relaxed) == user, true);
  }
  // False if it was last taken before a fork: its holder, and whatever it guards, may be gone.
  bool is_used_in_this_process() const {
    return fork_depth_.load(std::memory_order_relaxed) ==
           fork_depth.load(std::memory_order_relaxed);
  }

 private:
  void note_process() {
    fork_depth_.store(fork_depth.load(std::memory_order_relaxed), std::memory_order_relaxed);
  }
  [[gnu::always_inline]] bool enter_if_favoured(const void* user) {
    if (!favours(user)) return false;
    is_inside_.store(true, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);  // the barrier supplies the rest
    if (favours(user)) return true;
    leave();
    return false;
  }
  void leave() { is_inside_.store(false, std::memory_order_release); }
  [[gnu::cold]] void lock_unfavoured(const void* user);
  [[gnu::cold]] void unlock_unfavoured();

  static inline std::atomic<bool> has_barrier_{false};

  std::atomic<const void*> favoured_{nullptr};
  // Only one user is ever favoured: a former one may still be about to write `is_inside_`.
  const void* candidate_ = nullptr;
  SpinLock spin_lock_;
  std::atomic<bool> is_inside_{false};
  std::atomic<std::uint8_t> fork_depth_{0};
  std::uint16_t has_favoured_ : 1 = false;
  std::uint16_t streak_ : 15 = 0;
};

}  // namespace xtc::core
