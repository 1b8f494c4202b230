// How a task's value or exception reaches its handle.
#pragma once

#include <xtc_async.h>
#include <xtc/detail/blocks.hpp>
#include <xtc/error.hpp>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <memory>
#include <new>
#include <optional>
#include <type_traits>
#include <utility>

namespace xtc::detail {

// What a call with a time limit gives.
template <class T>
using InTime = std::conditional_t<std::is_void_v<T>, bool, std::optional<T>>;

// A function's value or exception, on its way to another stack or thread.
template <class T>
class Result {  // NOLINT(clang-analyzer-optin.performance.Padding): ordered for a small T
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
    } catch (const Cancelled&) {  // which has got where it was going, and leaves no value
    } catch (...) {
      set_exception();
    }
  }

  template <class... Value>
  void set_value(Value&&... value) {
    value_.emplace(std::forward<Value>(value)...);
  }
  void drop_value() noexcept { value_.reset(); }
  void set_exception() noexcept { exception_ = std::current_exception(); }
  const std::exception_ptr& exception() const noexcept { return exception_; }

  InTime<T> take_if_set() {
    if (!exception_ && !value_) return {};
    if constexpr (std::is_void_v<T>) {
      return take(), true;
    } else {
      return InTime<T>(std::in_place, take());
    }
  }

  T take() {
    if (taken_) throw Error(XTC_E_INVAL, "the task's result has been taken already");
    if (!exception_ && !value_) throw Error(XTC_E_ABORTED);
    taken_ = exception_ || !std::is_void_v<T>;
    if (exception_) std::rethrow_exception(std::exchange(exception_, nullptr));
    if constexpr (!std::is_void_v<T>) return std::move(*value_);
  }

 private:
  struct Nothing {};
  std::exception_ptr exception_;
  std::optional<std::conditional_t<std::is_void_v<T>, Nothing, T>> value_;
  bool taken_ = false;
};

[[gnu::cold]] inline void report_untaken(const std::exception_ptr& exception) noexcept {
  try {
    std::rethrow_exception(exception);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "xtc: nobody took a task's exception: %s\n", error.what());
  } catch (...) {
    std::fputs("xtc: nobody took a task's exception\n", stderr);
  }
}

// The result that a task and its handle share. It heads the block that holds a fiber's closure,
// which is called its body. The last of the two to let go frees the block.
template <class T>
class Outcome : public Result<T> {
 public:
  // At first only the task has a share. The body is left uninitialised.
  template <std::size_t BodyAlignment>
  static Outcome& create(std::size_t body_size) {
    constexpr std::size_t alignment = std::max(alignof(Outcome), BodyAlignment);
    const std::size_t size = body_offset<BodyAlignment> + body_size;
    if (size > UINT32_MAX >> 1) throw Error(XTC_E_RANGE, "a fiber's closure is over 2 GiB");
    return *new (allocate_block(size, alignment)) Outcome(size, alignment);
  }

  template <std::size_t BodyAlignment>
  void* body() noexcept {
    return reinterpret_cast<std::byte*>(this) + body_offset<BodyAlignment>;
  }
  template <std::size_t BodyAlignment>
  static Outcome& of_body(void* body) noexcept {
    return *std::launder(
        reinterpret_cast<Outcome*>(static_cast<std::byte*>(body) - body_offset<BodyAlignment>));
  }

  // Before the task can run. One that is spawned on the running loop is nearly always awaited or
  // detached there. So it is favoured: it lets go with a plain store, unless its handle has said
  // that it is going first.
  void share(bool favours_task) noexcept {
    state_.store(state_.load(std::memory_order_relaxed) & ~alone, std::memory_order_relaxed);
    favours_task_.store(favours_task, std::memory_order_relaxed);
  }
  bool other_is_gone() const noexcept {
    return (state_.load(std::memory_order_acquire) & alone) != 0;
  }

  void task_lets_go() noexcept {
    if (xtc_self_cancelled() != 0) [[unlikely]] {
      this->drop_value();  // a cancel beats a value, though not an exception
    }
    is_ending_.store(true, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);  // xtc_task_fence supplies the rest
    if (favours_task_.load(std::memory_order_relaxed)) [[likely]] {
      return state_.store(state_.load(std::memory_order_relaxed) | alone,
                          std::memory_order_release);
    }
    is_ending_.store(false, std::memory_order_relaxed);
    let_go();
  }
  void end_favour(xtc_task_t* task) noexcept {
    if (other_is_gone() || !favours_task_.load(std::memory_order_relaxed)) return;
    favours_task_.store(false, std::memory_order_relaxed);
    xtc_task_fence(task);
    while (is_ending_.load(std::memory_order_relaxed) && !other_is_gone()) xtc_sleep_ns(1000);
  }

  void let_go() noexcept {
    const std::uint32_t state = state_.load(std::memory_order_acquire);
    if ((state & alone) == 0 &&
        state_.exchange(state | alone, std::memory_order_acq_rel) == state) {
      return;
    }
    if (this->exception()) report_untaken(this->exception());
    const std::size_t alignment = std::size_t{1} << alignment_log2_;
    this->~Outcome();
    free_block(this, state >> 1, alignment);
  }

 private:
  static constexpr std::uint32_t alone = 1;
  template <std::size_t Alignment>
  static constexpr std::size_t body_offset =
      (sizeof(Outcome) + Alignment - 1) / Alignment * Alignment;

  Outcome(std::size_t size, std::size_t alignment) noexcept
      : alignment_log2_(static_cast<std::uint8_t>(std::countr_zero(alignment))),
        state_(static_cast<std::uint32_t>(size) << 1 | alone) {}

  // With no value these fit in the smallest block, which counts for a parked stackless fiber.
  std::uint8_t alignment_log2_;
  std::atomic<bool> favours_task_{false};
  std::atomic<bool> is_ending_{false};
  std::atomic<std::uint32_t> state_;  // the block's size, above `alone`
};

struct LetGo {
  template <class T>
  void operator()(Outcome<T>* outcome) const noexcept {
    outcome->let_go();
  }
};

template <class T>
using OutcomeShare = std::unique_ptr<Outcome<T>, LetGo>;

}  // namespace xtc::detail
