// The typed, owning handle of a fiber of either kind.
#pragma once

#include <xtc_async.h>
#include <xtc/error.hpp>

#include <atomic>
#include <cstddef>
#include <cstdio>
#include <exception>
#include <memory>
#include <new>
#include <optional>
#include <type_traits>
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

namespace detail {

// A base for objects that come from the loop's block cache.
struct Cached {
  static void* operator new(std::size_t size) {
    void* block = xtc_block_alloc(size);
    if (block == nullptr) throw Error(XTC_E_NOMEM);
    return block;
  }
  static void operator delete(void* block, std::size_t size) noexcept {
    xtc_block_free(block, size);
  }
  static void* operator new(std::size_t size, std::align_val_t alignment) {
    return ::operator new(size, alignment);
  }
  static void operator delete(void* block, std::align_val_t alignment) noexcept {
    ::operator delete(block, alignment);
  }
};

// A function's value or exception, on its way to another stack or thread.
template <class T>
class Result {
 public:
  template <class F>
  void capture(F&& function) {
    try {
      if constexpr (std::is_void_v<T>) {
        std::forward<F>(function)();
        set_value();
      } else {
        set_value(std::forward<F>(function)());
      }
    } catch (const Cancelled&) {
      throw;
    } catch (...) {
      set_exception();
    }
  }

  template <class... Value>
  void set_value(Value&&... value) {
    value_.emplace(std::forward<Value>(value)...);
  }
  void set_exception() noexcept { exception_ = std::current_exception(); }
  bool has_exception() const noexcept { return exception_ != nullptr; }

  // With neither a value nor an exception, the function was cancelled.
  T take() {
    if (exception_) std::rethrow_exception(std::exchange(exception_, nullptr));
    if (!value_) throw Error(XTC_E_ABORTED);
    if constexpr (!std::is_void_v<T>) return std::move(*value_);
  }

 private:
  struct Nothing {};
  std::exception_ptr exception_;
  std::optional<std::conditional_t<std::is_void_v<T>, Nothing, T>> value_;
};

// The result that a task and its handle share. The last of the two to let go frees it.
template <class T>
class Outcome : public Result<T>, public Cached {
 public:
  virtual ~Outcome() {
    if (this->has_exception()) std::fputs("xtc: nobody took a task's exception\n", stderr);
  }

  bool other_is_gone() const noexcept {
    return other_is_gone_.load(std::memory_order_acquire) != 0;
  }
  void let_go() noexcept {
    if (other_is_gone() || other_is_gone_.exchange(1, std::memory_order_acq_rel) != 0) delete this;
  }

 private:
  // Word-sized, since g++ 12 needs libatomic to exchange a byte on RISC-V.
  std::atomic<int> other_is_gone_{0};
};

struct LetGo {
  template <class T>
  void operator()(Outcome<T>* outcome) const noexcept {
    outcome->let_go();
  }
};

template <class T>
using OutcomeShare = std::unique_ptr<Outcome<T>, LetGo>;

}  // namespace detail

// Owns a task: when the handle goes, the task is cancelled and waited for, so that it can safely
// borrow the owner's locals. Where waiting is impossible (in a stackless fiber or a timer callback)
// it is only cancelled. `detach` lets it run on.
template <class T = void>
class [[nodiscard("dropping a Task cancels it; keep it or detach() it")]] Task {
 public:
  Task() = default;
  Task(xtc_task_t* handle, detail::Outcome<T>* outcome) noexcept
      : handle_(handle), outcome_(outcome) {}
  Task(Task&& other) noexcept
      : handle_(std::exchange(other.handle_, nullptr)), outcome_(std::move(other.outcome_)) {}
  Task& operator=(Task other) noexcept {
    std::swap(handle_, other.handle_);
    std::swap(outcome_, other.outcome_);
    return *this;
  }
  ~Task() {
    if (outcome_ && !done()) {
      const CancelHold hold;
      xtc_cancel(handle_);
      while (xtc_await(handle_, nullptr) == XTC_E_AGAIN) {  // somebody stopped the loop
      }
    }
    detach();
  }

  // Waits as xtc_await does. Any number of fibers may.
  void wait() const {
    if (done()) return;
    const int code = xtc_await(handle_, nullptr);
    if (code != XTC_E_ABORTED) detail::check(code);
  }

  // Waits, then moves the value out or rethrows the exception. Error(XTC_E_ABORTED) if cancelled.
  T get() {
    wait();
    if (!outcome_->has_exception() && cancelled()) throw Error(XTC_E_ABORTED);
    return outcome_->take();
  }

  bool done() const noexcept { return outcome_ && outcome_->other_is_gone(); }
  void cancel() const noexcept { xtc_cancel(handle_); }
  bool cancelled() const noexcept { return xtc_cancelled(handle_) == 1; }

  void detach() noexcept {
    if (handle_ != nullptr) xtc_task_release(std::exchange(handle_, nullptr));
    outcome_.reset();
  }

  xtc_task_t* native() const noexcept { return handle_; }

 private:
  xtc_task_t* handle_ = nullptr;
  detail::OutcomeShare<T> outcome_;
};

}  // namespace xtc
