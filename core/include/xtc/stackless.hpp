// Stackless fibers: C++20 coroutines that the loop runs as step tasks.
#pragma once

#include <xtc/task.hpp>

#include <concepts>
#include <coroutine>
#include <cstdint>
#include <utility>

namespace xtc {
namespace detail {

// The base of everything that a stackless fiber may await. The awaiter supplies
//
//   int poll(xtc_task_t* self)   XTC_TASK_DONE once the wait is over, XTC_TASK_PENDING after
//                                parking `self` through the C API, or an error
//   await_resume()               calls check(), and gives the value
//
// poll is called at the co_await and again after each wake, so a stray wake does no harm.
class Wait {
 public:
  // False if the coroutine can go straight on.
  bool begin() {
    if (xtc_cancel_due() == 0) return !is_over(xtc_task_current());
    state_ = XTC_TASK_RESCHED;  // the loop ends it instead
    return true;
  }

  bool is_over(xtc_task_t* self) {
    state_ = poll(self);
    return state_ <= XTC_TASK_DONE;
  }
  int state() const noexcept { return state_; }

 protected:
  ~Wait() = default;
  virtual int poll(xtc_task_t* self) = 0;
  void check() const { detail::check(state_); }

  // What poll returns after a call to xtc_task_park_on_*.
  static int parked(int code) noexcept { return code == XTC_OK ? XTC_TASK_PENDING : code; }

 private:
  int state_ = XTC_TASK_DONE;
};

// It waits for nothing, so it needs no Wait.
struct Yield {};

class SleepWait : public Wait {
 public:
  explicit SleepWait(Duration duration) : time_(duration.ns()) {}
  void await_resume() const { check(); }

 private:
  int poll(xtc_task_t* self) override {
    const std::int64_t now = xtc_now_ns();
    if (state() != XTC_TASK_PENDING) {
      time_ += now;
    } else if (now >= time_) {
      return XTC_TASK_DONE;
    }
    return parked(xtc_task_park_on_timer(self, time_ - now));
  }

  std::int64_t time_;  // the duration until the first poll, then the deadline
};

template <class T>
class DelayedValue final : public SleepWait {
 public:
  DelayedValue(Duration delay, T value) : SleepWait(delay), value_(std::move(value)) {}
  T await_resume() {
    check();
    return std::move(value_);
  }

 private:
  T value_;
};

template <class T>
class TaskWait final : public Wait {
 public:
  explicit TaskWait(Task<T>& task) : task_(&task) {}
  T await_resume() {
    check();
    return task_->get();
  }

 private:
  int poll(xtc_task_t* self) override {
    return task_->done() ? XTC_TASK_DONE : parked(xtc_task_park_on_task(self, task_->native()));
  }

  Task<T>* task_;
};

// What co_await sees. `Held` is a reference to the caller's wait, which g++ would otherwise copy
// into the frame a second time, or a wait of its own.
template <class Held>
struct Awaiter {
  bool await_ready() const noexcept { return false; }
  template <class Promise>
  bool await_suspend(std::coroutine_handle<Promise> coroutine) {
    coroutine.promise().wait = &wait;
    return wait.begin();
  }
  decltype(auto) await_resume() { return wait.await_resume(); }

  Held wait;
};

// A frame is the body of its outcome, and is let go last of all: after the parameters. Both GCC and
// Clang give a coroutine the address of its allocation.
template <class T>
struct PromiseBase {
  static void* operator new(std::size_t size) {
    return Outcome<T>::template create<block_alignment>(size).template body<block_alignment>();
  }
  static void operator delete(void* frame) noexcept { outcome_of(frame).let_go(); }
  static Outcome<T>& outcome_of(void* frame) noexcept {
    // The compiler takes the frame for an object of its own, and Clang drops stores outside it.
    __asm__("" : "+r"(frame));
    return Outcome<T>::template of_body<block_alignment>(frame);
  }
  Outcome<T>& outcome() noexcept {
    return outcome_of(std::coroutine_handle<PromiseBase>::from_promise(*this).address());
  }

  Wait* wait = nullptr;  // null at the start, and in a yield

  std::suspend_always initial_suspend() const noexcept { return {}; }
  std::suspend_always final_suspend() const noexcept { return {}; }
  void unhandled_exception() noexcept { outcome().set_exception(); }

  std::suspend_always await_transform(Yield) noexcept {
    wait = nullptr;
    return {};
  }
  template <class U>
  Awaiter<TaskWait<U>> await_transform(Task<U>& task) {
    return {TaskWait<U>(task)};
  }
  template <class U>
  Awaiter<TaskWait<U>> await_transform(Task<U>&& task) {
    return {TaskWait<U>(task)};
  }
  template <class Awaited>
  Awaiter<Awaited&> await_transform(Awaited&& awaited) {
    static_assert(std::derived_from<std::remove_cvref_t<Awaited>, Wait>,
                  "a stackless fiber can await only: xtc::co::yield, xtc::co::sleep_for, "
                  "xtc::co::after, xtc::co::read, xtc::co::writable (and the other I/O waits in "
                  "xtc::co), or the xtc::Task of another fiber");
    return {awaited};
  }
};

template <class T>
struct Returning : PromiseBase<T> {
  template <std::convertible_to<T> U = T>
  void return_value(U&& value) {
    this->outcome().set_value(std::forward<U>(value));
  }
};

template <>
struct Returning<void> : PromiseBase<void> {
  void return_void() { outcome().set_value(); }
};

}  // namespace detail

// The return type of a coroutine that is to run as a stackless fiber. It starts once it is spawned.
template <class T = void>
class [[nodiscard("a coroutine runs only once it is spawned")]] Stackless {
 public:
  struct promise_type : detail::Returning<T> {
    Stackless get_return_object() { return Stackless(Frame::from_promise(*this)); }
  };

  Stackless(Stackless&& other) noexcept : frame_(std::exchange(other.frame_, {})) {}
  Stackless& operator=(Stackless&&) = delete;
  ~Stackless() {
    if (frame_) frame_.destroy();
  }

  // For `spawn`: hands the frame to spawn_step(step, user, on_end, out).
  template <class SpawnStep>
  Task<T> launch(SpawnStep spawn_step) && {
    if (!frame_) throw Error(XTC_E_INVAL);
    auto& outcome = frame_.promise().outcome();
    void* frame = std::exchange(frame_, {}).address();
    return {outcome, [&](xtc_task_t** out) { return spawn_step(step, frame, end, out); },
            [&] { end(frame); }};
  }

 private:
  using Frame = std::coroutine_handle<promise_type>;

  explicit Stackless(Frame frame) : frame_(frame) {}

  static int step(xtc_task_t* self, void* address) {
    const Frame frame = Frame::from_address(address);
    detail::Wait*& wait = frame.promise().wait;
    if (wait == nullptr || wait->is_over(self)) {
      frame.resume();
      if (frame.done()) return XTC_TASK_DONE;
    }
    return wait == nullptr ? int{XTC_TASK_RESCHED} : wait->state();
  }

  static void end(void* address) { Frame::from_address(address).destroy(); }

  Frame frame_;
};

// The waits of a stackless fiber, beside a Task and those in <xtc/io.hpp>.
namespace co {

[[nodiscard]] inline detail::Yield yield() { return {}; }

[[nodiscard]] inline detail::SleepWait sleep_for(Duration duration) {
  return detail::SleepWait(duration);
}

// Gives `value` once `delay` has passed.
template <class T>
[[nodiscard]] detail::DelayedValue<T> after(Duration delay, T value) {
  return {delay, std::move(value)};
}

}  // namespace co
}  // namespace xtc
