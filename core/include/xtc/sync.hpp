// Locks, condition variables and semaphores, with the members of their namesakes in std. They work
// between fibers of one loop, between loops, and with plain threads.
#pragma once

#include <xtc_sync.h>
#include <xtc/stackless.hpp>

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <mutex>
#include <stop_token>
#include <utility>

namespace xtc {
namespace detail {

// Repeats try_for(duration), since the clock may be one that is set back.
template <class Clock, class Ticks, class TryFor>
bool try_until(std::chrono::time_point<Clock, Ticks> time, TryFor try_for) {
  using Precise = std::chrono::duration<long double, std::nano>;
  // As floating point, in which time_point::max() does not overflow.
  const auto left = [&] {
    return Precise(time.time_since_epoch()) - Precise(Clock::now().time_since_epoch());
  };
  do {
    if (try_for(Duration(left()))) return true;
  } while (left() > Precise::zero());
  return false;
}

inline bool check_lock(int code) {
  if (code == XTC_E_DEADLK) throw Error(code, "the caller holds this mutex already");
  return check_wait_in_time(code);
}
inline void require_lock(int code) { check_lock(code); }

}  // namespace detail

// As std::timed_mutex. Waiters get it in order.
class Mutex {
 public:
  constexpr Mutex() noexcept = default;
  Mutex(const Mutex&) = delete;
  Mutex& operator=(const Mutex&) = delete;
  ~Mutex() { detail::require_no_waiters(xtc_mutex_fini(&mutex_), "a mutex"); }

  void lock() { detail::check_lock(xtc_mutex_lock(&mutex_, -1)); }
  bool try_lock() { return try_lock_for(std::chrono::nanoseconds(0)); }
  bool try_lock_for(Duration duration) {
    return detail::check_lock(xtc_mutex_lock(&mutex_, duration.ns()));
  }
  template <class Clock, class Ticks>
  bool try_lock_until(std::chrono::time_point<Clock, Ticks> time) {
    return detail::try_until(time, [this](Duration left) { return try_lock_for(left); });
  }
  void unlock() { detail::check(xtc_mutex_unlock(&mutex_), "the caller does not hold this mutex"); }

  xtc_mutex_t* native() noexcept { return &mutex_; }

 private:
  xtc_mutex_t mutex_{};
};

// As std::shared_timed_mutex. Readers queue behind a writer that waits.
class SharedMutex : public Mutex {
 public:
  void lock_shared() { detail::check_lock(xtc_mutex_lock_shared(native(), -1)); }
  bool try_lock_shared() { return try_lock_shared_for(std::chrono::nanoseconds(0)); }
  bool try_lock_shared_for(Duration duration) {
    return detail::check_lock(xtc_mutex_lock_shared(native(), duration.ns()));
  }
  template <class Clock, class Ticks>
  bool try_lock_shared_until(std::chrono::time_point<Clock, Ticks> time) {
    return detail::try_until(time, [this](Duration left) { return try_lock_shared_for(left); });
  }
  void unlock_shared() {
    detail::check(xtc_mutex_unlock_shared(native()), "nobody holds this mutex shared");
  }
};

namespace detail {

// Lets the library unlock any kind of lock, and remembers how that went.
template <class Lock>
struct Unlocker {
  static int unlock(void* user) noexcept {
    auto& self = *static_cast<Unlocker*>(user);
    try {
      self.lock.unlock();
      self.has_unlocked = true;
      return XTC_OK;
    } catch (...) {
      self.failure = std::current_exception();
      return XTC_E_INVAL;
    }
  }
  bool check(int code) const {
    if (failure) std::rethrow_exception(failure);
    return check_wait_in_time(code);
  }

  Lock& lock;
  bool has_unlocked = false;
  std::exception_ptr failure = nullptr;
};

}  // namespace detail

// As std::condition_variable_any. The lock is held again when a cancel unwinds.
class ConditionVariable {
 public:
  constexpr ConditionVariable() noexcept = default;
  ConditionVariable(const ConditionVariable&) = delete;
  ConditionVariable& operator=(const ConditionVariable&) = delete;
  ~ConditionVariable() {
    detail::require_no_waiters(xtc_cond_fini(&cond_), "a condition variable");
  }

  void notify_one() noexcept { xtc_cond_notify_one(&cond_); }
  void notify_all() noexcept { xtc_cond_notify_all(&cond_); }

  template <class Lock>
  void wait(Lock& lock) {
    wait_once(lock, forever);
  }
  template <class Lock, class Predicate>
  void wait(Lock& lock, Predicate is_ready) {
    while (!is_ready()) wait(lock);
  }

  template <class Lock>
  std::cv_status wait_for(Lock& lock, Duration duration) {
    return wait_once(lock, duration) ? std::cv_status::no_timeout : std::cv_status::timeout;
  }
  template <class Lock, class Predicate>
  bool wait_for(Lock& lock, Duration duration, Predicate is_ready) {
    return wait_until(lock, after(duration), std::move(is_ready));
  }

  template <class Lock, class Clock, class Ticks>
  std::cv_status wait_until(Lock& lock, std::chrono::time_point<Clock, Ticks> time) {
    bool is_first = true;
    // A second round could miss a notification, so it counts as a spurious wake.
    const auto once = [&](Duration left) {
      return !std::exchange(is_first, false) || wait_once(lock, left);
    };
    return detail::try_until(time, once) ? std::cv_status::no_timeout : std::cv_status::timeout;
  }
  template <class Lock, class Clock, class Ticks, class Predicate>
  bool wait_until(Lock& lock, std::chrono::time_point<Clock, Ticks> time, Predicate is_ready) {
    while (!is_ready()) {
      if (wait_until(lock, time) == std::cv_status::timeout) return is_ready();
    }
    return true;
  }

#ifdef __cpp_lib_jthread
  template <class Lock, class Predicate>
  bool wait(Lock& lock, std::stop_token stop, Predicate is_ready) {
    return wait_until(lock, std::move(stop), std::chrono::steady_clock::time_point::max(),
                      std::move(is_ready));
  }
  template <class Lock, class Predicate>
  bool wait_for(Lock& lock, std::stop_token stop, Duration duration, Predicate is_ready) {
    return wait_until(lock, std::move(stop), after(duration), std::move(is_ready));
  }
  template <class Lock, class Clock, class Ticks, class Predicate>
  bool wait_until(Lock& lock, std::stop_token stop, std::chrono::time_point<Clock, Ticks> time,
                  Predicate is_ready) {
    const std::stop_callback on_stop(stop, [this] { notify_all(); });
    // A stop needs no lock, so it may come just before the waiter is in the list.
    struct Watchful {
      void lock() { inner.lock(); }
      void unlock() {
        inner.unlock();
        if (token.stop_requested()) self.notify_all();
      }
      Lock& inner;
      const std::stop_token& token;
      ConditionVariable& self;
    } watchful{lock, stop, *this};
    wait_until(watchful, time, [&] { return stop.stop_requested() || is_ready(); });
    return is_ready();
  }
#endif

  xtc_cond_t* native() noexcept { return &cond_; }

 private:
  static std::chrono::steady_clock::time_point after(Duration duration) {
    return std::chrono::steady_clock::now() + std::chrono::nanoseconds(duration.ns());
  }

  template <class Lock>
  bool wait_once(Lock& lock, Timeout timeout) {
    struct Relocker : detail::Unlocker<Lock> {
      ~Relocker() {
        if (!this->has_unlocked) return;
        const CancelHold hold;
        this->lock.lock();
      }
    } relocker{{lock}};
    auto* unlocker = static_cast<detail::Unlocker<Lock>*>(&relocker);
    return relocker.check(xtc_cond_wait_with(&cond_, Relocker::unlock, unlocker, timeout.ns()));
  }

  xtc_cond_t cond_{};
};

// As std::counting_semaphore.
class Semaphore {
 public:
  explicit Semaphore(std::ptrdiff_t permits) { release(permits); }
  Semaphore(const Semaphore&) = delete;
  Semaphore& operator=(const Semaphore&) = delete;
  ~Semaphore() { detail::require_no_waiters(xtc_sem_fini(&sem_), "a semaphore"); }

  static constexpr std::ptrdiff_t max() noexcept { return PTRDIFF_MAX; }

  void release(std::ptrdiff_t permits = 1) {
    const int code = xtc_sem_release(&sem_, static_cast<std::size_t>(permits));
    if (code != XTC_OK) throw Error(code, "a semaphore's count must be from 0 to max()");
  }
  void acquire() { detail::check_wait(xtc_sem_acquire(&sem_, -1)); }
  bool try_acquire() noexcept { return xtc_sem_acquire(&sem_, 0) == XTC_OK; }
  bool try_acquire_for(Duration duration) {
    return detail::check_wait_in_time(xtc_sem_acquire(&sem_, duration.ns()));
  }
  template <class Clock, class Ticks>
  bool try_acquire_until(std::chrono::time_point<Clock, Ticks> time) {
    return detail::try_until(time, [this](Duration left) { return try_acquire_for(left); });
  }

  xtc_sem_t* native() noexcept { return &sem_; }

 private:
  xtc_sem_t sem_{};
};

// The same waits for stackless fibers. After `lock`, adopt it: std::lock_guard(mutex,
// std::adopt_lock).
namespace co {

inline auto lock(Mutex& mutex) {
  return detail::Waiting<detail::PlainCase<detail::require_lock>>(forever,
                                                                  xtc_on_lock(mutex.native()));
}
inline auto try_lock_for(Mutex& mutex, Duration duration) {
  return detail::Waiting<detail::PlainCase<detail::check_lock>>(duration,
                                                                xtc_on_lock(mutex.native()));
}
inline auto lock_shared(SharedMutex& mutex) {
  return detail::Waiting<detail::PlainCase<detail::require_lock>>(
      forever, xtc_on_lock_shared(mutex.native()));
}
inline auto try_lock_shared_for(SharedMutex& mutex, Duration duration) {
  return detail::Waiting<detail::PlainCase<detail::check_lock>>(duration,
                                                                xtc_on_lock_shared(mutex.native()));
}

inline detail::PlainWait acquire(Semaphore& semaphore) {
  return detail::PlainWait(forever, xtc_on_acquire(semaphore.native()));
}
inline detail::TimedWait try_acquire_for(Semaphore& semaphore, Duration duration) {
  return detail::TimedWait(duration, xtc_on_acquire(semaphore.native()));
}

// False if the time ran out. It may also end for no reason.
template <std::derived_from<Mutex> M>
Stackless<bool> wait(ConditionVariable& condition, std::unique_lock<M>& held,
                     Timeout timeout = forever) {
  detail::Unlocker<std::unique_lock<M>> unlocker{held};
  const xtc_case_t notified = xtc_on_notify(condition.native(), unlocker.unlock, &unlocker);
  const int code = co_await detail::Waiting<detail::PlainCase<detail::as_is>>(timeout, notified);
  if (unlocker.has_unlocked) {
    const CancelHold hold;
    co_await lock(*held.mutex());
    held = std::unique_lock(*held.mutex(), std::adopt_lock);
  }
  if (code == XTC_E_ABORTED) co_await yield();  // where the cancel lands, with the lock held
  co_return unlocker.check(code);
}

}  // namespace co
}  // namespace xtc
