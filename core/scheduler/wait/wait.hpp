// Every wait in the library, for every kind of caller.
//
// A Wait is one thing to wait for, and a kind of wait is one class derived from it. Its source
// keeps it in a list. A Waiter is the one who waits: a fiber, a step task or a thread.
// Its begin and resume are the only protocol between the two, and callers differ only in how they
// park in between.
//
// A source that can end a wait first claims its waiter. Whoever loses that race, to another source
// or to a timeout or a cancel, hands nothing over. So nothing is lost or doubled.
#pragma once

#include <atomic>
#include <cassert>
#include <cstdint>

#include "core/base/list.hpp"
#include "core/scheduler/loop.hpp"

namespace xtc::core {

class ThreadParker;

enum class WaitKind : std::uint8_t {
  sleep,
  waker,
  task,          // the subject is its handle
  dropped_task,  // likewise, from xtc_cancel_and_wait
  descriptor,    // the subject is its number
  message,
  mailbox_room,  // the subject is the pid
  blocking_call,
  host_name,
  signal,  // the subject has bit n - 1 for signal n, as far as it has room
  // The subject of these is the object's address.
  group,
  lock,
  condition,
  semaphore,
  channel_send,
  channel_receive,
  select,  // the subject is the number of cases
};

class Wait : public List<Wait>::Node {
 public:
  // Beside XTC_OK and the errors.
  static constexpr int retry = 1;
  static constexpr int pending = 2;
  static constexpr int interrupted = 3;

  // What it costs its task's turn if it is over at once.
  static constexpr unsigned cost = Turns::wait_in_memory;
  // Whether `attempt` needs no waiter, and leaves nothing in the wait for the next.
  static constexpr bool attempts_alone = false;

  Wait() = default;
  Wait(const Wait&) = delete;
  Wait& operator=(const Wait&) = delete;
  virtual ~Wait() { assert(!linked()); }

  // Does the operation, or gives `pending`. If the caller `will_wait`, it may say so without
  // trying.
  virtual int attempt(bool will_wait) = 0;
  // Joins its source's list and gives `pending`, or gives `retry` if that is no longer needed. It
  // takes nothing, since the waiter may be in other lists already.
  virtual int enlist() = 0;
  // Leaves the list, if it is still there. It follows every enlist, and needs no memory.
  virtual void withdraw() = 0;
  // False while an interrupt has to wait for the source.
  virtual bool may_withdraw() { return true; }
  // Whether a step task is called once more when an interrupt ends this wait.
  virtual bool resumes_when_interrupted() const { return false; }
  // Whether it is for a task's end, and cannot be over before this one has ended.
  virtual bool is_for(const Task& /*task*/) const { return false; }

  Waiter* waiter = nullptr;
  int status = retry;       // from the source, once it has claimed the waiter
  bool hands_over = false;  // the source does the operation, so its result beats an interrupt

 private:
  friend class WaitQueue;
  // Lets a waiter leave without touching a source that has let go of it, and may be gone.
  enum Link : unsigned { out, queued, being_claimed, leaving };
  std::atomic<Link> link_{out};
};

class Waiter : RemoteCall {
 public:
  // Without a task, it is a call that runs the loop nested.
  Waiter(Loop& loop, Task* task, std::int64_t timeout)
      : loop_(&loop), task_(task), timeout_(timeout) {}
  Waiter(ThreadParker& thread, std::int64_t timeout) : thread_(&thread), timeout_(timeout) {}
  Waiter(const Waiter&) = delete;
  Waiter& operator=(const Waiter&) = delete;
  ~Waiter() { assert(!is_enlisted_); }

  // For the caller. Wait::pending means: park until is_woken() or wake_time(), and then resume.
  // Wait::retry means: begin again. If it `has_tried` just now, the first attempt is left out.
  template <class W, class IsInterrupted>
  int begin(W& wait, IsInterrupted is_interrupted, bool has_tried = false);
  template <class W, class IsInterrupted>
  int resume(W& wait, IsInterrupted is_interrupted);
  // Whichever of the two is due, for as long as that gives Wait::retry.
  template <class W, class IsInterrupted>
  int advance(W& wait, IsInterrupted is_interrupted) {
    int status = Wait::retry;
    while (status == Wait::retry)
      status = is_enlisted_ ? resume(wait, is_interrupted) : begin(wait, is_interrupted);
    return status;
  }
  // Ends a wait that is enlisted. Gives its result if it has one, or else Wait::retry.
  template <class W>
  int conclude(W& wait);

  bool is_enlisted() const { return is_enlisted_; }
  bool is_woken() const { return is_woken_.load(std::memory_order_acquire); }
  bool is_interruptible() const { return is_interruptible_; }
  Deadline wake_time() const { return wake_time_; }
  Wait* winner() const { return winner_.load(std::memory_order_acquire); }

  // For Wait::enlist. An open wait is one that something outside the loop or its executor could
  // end.
  void describe(WaitKind kind, std::uintptr_t subject, bool is_open) {
    kind_ = kind;
    subject_ = subject;
    is_open_ |= is_open;
  }
  void retry_by(Deadline time) { wake_time_ = std::min(wake_time_, time); }
  void expect_several_sources() { has_several_sources_ = true; }
  bool has_several_sources() const { return has_several_sources_; }
  Loop* loop() const { return loop_; }
  Task* task() const { return task_; }
  ThreadParker* thread() const { return thread_; }

  // For a source. After a claim it must wake the waiter, with no lock held.
  bool claim(Wait& wait) { return !has_given_up() && claim_regardless(wait); }
  bool claim_regardless(Wait& wait) {
    Wait* none = nullptr;
    if (has_several_sources_) [[unlikely]] {
      return winner_.compare_exchange_strong(none, &wait);
    }
    winner_.store(&wait, std::memory_order_release);
    return true;
  }
  bool is_claimable() const { return !has_given_up() && winner() == nullptr; }
  void wake() {
    if (loop_ != nullptr && loop_ == current_loop()) [[likely]] {
      return wake_as_owner();
    }
    wake_from_outside();
  }

  // For the loop's owner.
  void wake_as_owner() {
    is_woken_.store(true, std::memory_order_release);
    if (task_ == nullptr) [[unlikely]] {
      if (loop_ != nullptr) loop_->signal(Inbox::nudge);
      return;
    }
    if (task_->state != Task::State::parked) [[unlikely]] {
      task_->was_woken = true;
    } else {
      loop_->unpark(*task_);
    }
  }
  // It is about to leave, so sources pass it by.
  void give_up() { has_given_up_.store(true, std::memory_order_relaxed); }
  // Ends the wait with this error, unless a source has ended it.
  void fail(int error);

  WaitKind kind() const { return kind_; }
  std::uintptr_t subject() const { return subject_; }
  bool is_for_children() const {
    return kind_ == WaitKind::dropped_task || kind_ == WaitKind::group;
  }

 private:
  friend class WakeList;
  friend class ThreadParker;
  friend struct DebugLayout;

  bool has_given_up() const { return has_given_up_.load(std::memory_order_relaxed); }
  void wake_from_outside();
  void await_wake();

  Loop* loop_ = nullptr;  // null for a thread
  Task* task_ = nullptr;
  ThreadParker* thread_ = nullptr;
  Waiter* next_to_wake_;
  std::atomic<Wait*> winner_{nullptr};

  std::int64_t timeout_;
  Deadline deadline_ = never;  // set when it first has to wait
  Deadline wake_time_;
  std::uintptr_t subject_;

  WaitKind kind_ = WaitKind::sleep;
  std::atomic<bool> is_woken_{false};
  std::atomic<bool> has_given_up_{false};
  bool has_several_sources_ = false;
  bool is_enlisted_ = false;
  bool is_open_ = false;
  bool is_interruptible_ = true;
  std::int8_t failure_ = XTC_OK;
};

// Wakes those that a source has claimed. Declare it before the lock, so that it acts after it.
class WakeList {
 public:
  WakeList() = default;
  WakeList(const WakeList&) = delete;
  WakeList& operator=(const WakeList&) = delete;
  [[gnu::always_inline]] ~WakeList() {
    while (first_ != nullptr) std::exchange(first_, first_->next_to_wake_)->wake();
  }

  void add(Wait& claimed, int status) {
    claimed.status = status;
    Waiter* const waiter = claimed.waiter;
    waiter->next_to_wake_ = nullptr;
    (first_ == nullptr ? first_ : last_->next_to_wake_) = waiter;
    last_ = waiter;
  }

 private:
  Waiter* first_ = nullptr;
  Waiter* last_ = nullptr;
};

template <class W>
[[gnu::always_inline]] inline int Waiter::conclude(W& wait) {
  assert(is_enlisted_);
  is_enlisted_ = false;
  wait.withdraw();
  if (std::exchange(is_open_, false) && loop_ != nullptr) --loop_->counts.open_waits;
  if (const Wait* won = winner()) [[likely]] {
    if (!is_woken()) [[unlikely]] {
      await_wake();
    }
    if (won->status != Wait::retry) return won->status;
  }
  return failure_ != XTC_OK ? int{failure_} : Wait::retry;
}

template <class W, class IsInterrupted>
[[gnu::always_inline]] inline int Waiter::begin(W& wait, IsInterrupted is_interrupted,
                                                bool has_tried) {
  wait.waiter = this;
  if (!has_tried) {
    if (timeout_ != 0 && is_interrupted()) [[unlikely]] {
      return Wait::interrupted;
    }
    const bool will_wait =
        timeout_ < 0 || (timeout_ != 0 && (deadline_ == never || now() < deadline_));
    if (const int status = wait.attempt(will_wait); status != Wait::pending) return status;
    if (!will_wait) return XTC_E_AGAIN;
  }

  if (timeout_ > 0 && deadline_ == never) deadline_ = finite_deadline_after(timeout_);
  wake_time_ = deadline_;
  is_enlisted_ = true;
  const int status = wait.enlist();
  if (is_open_ && loop_ != nullptr) ++loop_->counts.open_waits;
  if (status == Wait::pending) [[likely]] {
    return status;
  }
  if (status != Wait::retry) failure_ = static_cast<std::int8_t>(status);
  return resume(wait, is_interrupted);
}

template <class W, class IsInterrupted>
[[gnu::always_inline]] inline int Waiter::resume(W& wait, IsInterrupted is_interrupted) {
  if (!is_woken() && !wait.may_withdraw()) {
    is_interruptible_ = false;
    wake_time_ = never;
    return Wait::pending;
  }
  if (const int status = conclude(wait); status != Wait::retry) {
    if (!is_interrupted()) [[likely]] {
      return status;
    }
    return winner() != nullptr && winner()->hands_over ? status : Wait::interrupted;
  }
  winner_.store(nullptr, std::memory_order_relaxed);
  is_woken_.store(false, std::memory_order_relaxed);
  has_given_up_.store(false, std::memory_order_relaxed);
  is_interruptible_ = true;
  return Wait::retry;
}

}  // namespace xtc::core
