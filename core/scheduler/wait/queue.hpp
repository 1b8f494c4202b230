// A source's list of waits, and the waits on a source that has a lock of its own.
#pragma once

#include "core/base/biased_lock.hpp"
#include "core/scheduler/wait/wait.hpp"

namespace xtc::core {

// The rules for a source's list of waits, which the source's lock guards.
class WaitQueue {
 public:
  explicit WaitQueue(List<Wait>& waits) : waits_(waits) {}

  bool empty() const { return waits_.empty(); }

  [[gnu::always_inline]] void push(Wait& wait) {
    wait.link_.store(Wait::queued, std::memory_order_relaxed);
    waits_.push(wait);
  }

  // Takes out the first wait that can still be ended, with its waiter claimed. Null if there is
  // none, or if that one does not pass the test.
  template <class Test>
  [[gnu::always_inline]] Wait* claim_first_if(Test passes) {
    for (Wait* wait = waits_.first(); wait != nullptr && passes(*wait);) {
      if (!begin_claim(*wait)) [[unlikely]] {
        wait = waits_.after(*wait);
        continue;
      }
      waits_.remove(*wait);
      if (wait->waiter->claim(*wait)) [[likely]] {
        return wait;
      }
      wait->link_.store(Wait::out, std::memory_order_release);
      wait = waits_.first();
    }
    return nullptr;
  }
  [[gnu::always_inline]] Wait* claim_first() {
    return claim_first_if([](const Wait&) { return true; });
  }
  // Ends that many waits, or all that there are, and says how many.
  [[gnu::always_inline]] std::size_t end(WakeList& wakes, int status, std::size_t most) {
    std::size_t ended = 0;
    for (Wait* wait = nullptr; ended < most && (wait = claim_first()) != nullptr; ++ended)
      wakes.add(*wait, status);
    return ended;
  }
  [[gnu::always_inline]] void end_all(WakeList& wakes, int status) { end(wakes, status, SIZE_MAX); }

  // Whether anybody but `self` could be claimed.
  bool has_claimable(const Waiter* self = nullptr) const {
    for (const Wait* wait = waits_.first(); wait != nullptr; wait = waits_.after(*wait)) {
      if (wait->waiter != self && wait->waiter->is_claimable() && wait->link_ == Wait::queued)
        return true;
    }
    return false;
  }

  // For the waiter, without the lock. If it is true, take the lock and call `remove`.
  [[gnu::always_inline]] static bool begin_withdrawal(Wait& wait) {
    return wait.waiter->winner() != &wait && begin_withdrawal_in_a_race(wait);
  }
  void remove(Wait& wait) {
    if (wait.linked()) waits_.remove(wait);
    wait.link_.store(Wait::out, std::memory_order_relaxed);
  }

  // Lets go of the waits that are leaving, for a source whose lock outlives it.
  void forget_leaving() {
    while (!waits_.empty()) waits_.pop();
  }

 private:
  [[gnu::always_inline]] static bool begin_claim(Wait& wait) {
    if (const Loop* loop = wait.waiter->loop(); loop != nullptr && loop == current_loop())
        [[likely]] {
      wait.link_.store(Wait::being_claimed, std::memory_order_relaxed);
      return true;
    }
    Wait::Link queued = Wait::queued;
    return wait.link_.compare_exchange_strong(queued, Wait::being_claimed);
  }

  [[gnu::noinline]] static bool begin_withdrawal_in_a_race(Wait& wait) {
    for (Backoff backoff;; backoff.pause()) {
      Wait::Link link = Wait::queued;
      if (wait.link_.compare_exchange_strong(link, Wait::leaving)) return true;
      if (link == Wait::out || wait.waiter->winner() == &wait) return false;
    }
  }

  List<Wait>& waits_;
};

// Takes a source's lock as the running loop, or as a plain thread.
class SourceGuard : BiasedLock::Guard {
 public:
  [[gnu::always_inline]] explicit SourceGuard(BiasedLock& lock) : Guard(lock, current_loop()) {}
  [[gnu::always_inline]] ~SourceGuard() = default;
};

// A wait that stands in a WaitQueue. `Derived` has
//
//   BiasedLock& lock(), List<Wait>& waits()
//   bool is_ready()            with the lock held: an attempt would not be pending
//   void describe()            see Waiter::describe
//   void on_leaving(wakes)     optional, with the lock held: it has left without being claimed
//   needs_a_waiting_partner()  optional: two that only made attempts would never meet
template <class Derived>
class QueuedWait : public Wait {  // NOLINT(bugprone-crtp-*): it is abstract
 public:
  [[gnu::always_inline]] int enlist() override {
    derived().describe();
    const SourceGuard guard(derived().lock());
    if (derived().is_ready()) return retry;
    WaitQueue(derived().waits()).push(*this);
    return pending;
  }

  [[gnu::always_inline]] void withdraw() final {
    if (WaitQueue::begin_withdrawal(*this)) [[unlikely]] {
      leave();
    }
  }

  void on_leaving(WakeList&) {}
  bool needs_a_waiting_partner() const { return false; }

 private:
  Derived& derived() { return static_cast<Derived&>(*this); }

  [[gnu::noinline]] void leave() {
    WakeList wakes;
    const SourceGuard guard(derived().lock());
    WaitQueue(derived().waits()).remove(*this);
    derived().on_leaving(wakes);
  }
};

// Before a source is destroyed. False if somebody still waits; those who are leaving are waited
// for.
bool vacate(BiasedLock& lock, List<Wait>& waits);

}  // namespace xtc::core
