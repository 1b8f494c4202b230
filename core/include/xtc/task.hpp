// The typed, owning handle of a fiber of either kind.
#pragma once

#include <xtc_async.h>
#include <xtc/detail/outcome.hpp>
#include <xtc/error.hpp>

#include <utility>

namespace xtc {

// Holds a cancel off for a scope. A wait in a noexcept function or a destructor needs one.
class CancelHold {
 public:
  CancelHold() noexcept : held_(xtc_cancel_hold() == XTC_OK) {}
  CancelHold(const CancelHold&) = delete;
  CancelHold& operator=(const CancelHold&) = delete;
  ~CancelHold() {
    if (held_) xtc_cancel_allow();
  }

 private:
  bool held_;
};

// Owns a task: when the handle goes, the task is cancelled and waited for, so that it can safely
// borrow the owner's locals. A stackless fiber or a timer's callback runs the loop from within for
// that. `detach` lets it run on.
template <class T = void>
class [[nodiscard("dropping a Task cancels it; keep it or detach() it")]] Task {
 public:
  Task() = default;
  // For `spawn`. spawn(&handle) starts a task that has the outcome's first share; if it fails,
  // abandon() lets go of that share.
  Task(detail::Outcome<T>& outcome, bool is_local, auto spawn, auto abandon) : outcome_(&outcome) {
    outcome.share(is_local);
    xtc_task_t* handle = nullptr;  // not the member, which could then not stay in a register
    const int code = spawn(&handle);
    handle_ = handle;
    if (code != XTC_OK) [[unlikely]] {
      abandon();
      detail::check_spawn(code);
    }
  }
  Task(Task&& other) noexcept
      : handle_(std::exchange(other.handle_, nullptr)), outcome_(std::move(other.outcome_)) {}
  Task& operator=(Task other) noexcept {
    std::swap(handle_, other.handle_);
    std::swap(outcome_, other.outcome_);
    return *this;
  }
  ~Task() {
    if (outcome_ && !done()) xtc_cancel_and_wait(handle_);
    detach();
  }

  // Waits as xtc_await does. Any number of fibers may.
  void wait() const {
    if (!done()) return await_end();
    if (xtc_task_must_give_way() != 0) xtc_yield();
  }

  // Waits, then moves the value out or rethrows the exception. Error(XTC_E_ABORTED) if cancelled,
  // and Error(XTC_E_INVAL) if the value or exception has been taken already.
  T get() {
    if (!done()) await_end();
    return outcome_->take();
  }

  bool done() const noexcept { return outcome_ && outcome_->other_is_gone(); }
  void cancel() const noexcept { xtc_cancel(handle_); }
  bool cancelled() const noexcept { return xtc_cancelled(handle_) == 1; }

  void detach() noexcept {
    if (outcome_) {
      outcome_->end_favour(handle_);
      xtc_task_release(std::exchange(handle_, nullptr));
    }
    outcome_.reset();
  }

  xtc_task_t* native() const noexcept { return handle_; }

 private:
  void await_end() const {
    const int code = xtc_await(handle_, nullptr);
    if (!done()) [[unlikely]] {  // it is done if its loop has been freed meanwhile
      fail_to_wait(code);
    }
  }
  [[gnu::cold, gnu::noinline]] void fail_to_wait(int code) const {
    if (!outcome_) throw Error(XTC_E_INVAL, "the Task is empty: moved from, or detached");
    if (code == XTC_E_DEADLK) throw DeadlockError(nullptr, handle_);
    detail::check_wait(code);
  }

  xtc_task_t* handle_ = nullptr;
  detail::OutcomeShare<T> outcome_;
};

}  // namespace xtc
