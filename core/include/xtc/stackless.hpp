// Stackless fibers: C++20 coroutines that the loop runs as step tasks.
#pragma once

#include <xtc/detail/waits.hpp>
#include <xtc/task.hpp>

#include <concepts>
#include <coroutine>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>

namespace xtc {

template <class T = void>
class Stackless;

namespace detail {

class Call;

// g++ 12.2 puts a temporary at the start of a frame if the coroutine has no local variable and
// awaits in a condition. Its handle then points into the frame, and resuming it would crash.
#if !defined(__clang__) && __GNUC__ < 13
struct CheckedFrame : Cached {
  static void* operator new(std::size_t size) {
    void* const frame = Cached::operator new(size);
    latest_start = reinterpret_cast<std::uintptr_t>(frame);
    latest_end = latest_start + size;
    return frame;
  }
  static void operator delete(void* frame, std::size_t size) noexcept {
    Cached::operator delete(frame, size);
  }
  static void check_layout(std::coroutine_handle<> frame) {
    const auto address = reinterpret_cast<std::uintptr_t>(frame.address());
    if (address > latest_start && address < latest_end) {
      throw Error(XTC_E_INVAL,
                  "this g++ miscompiles a coroutine that has co_await in a condition and no local "
                  "variable: keep the result in a variable, and test that");
    }
  }

 private:
  static inline constinit thread_local std::uintptr_t latest_start = 0, latest_end = 0;
};
#else
struct CheckedFrame : Cached {
  static void check_layout(std::coroutine_handle<> /*frame*/) {}
};
#endif

struct PromiseBase : CheckedFrame {
  // The spawned coroutine's: its innermost call. Any other's: the call that it has just made.
  Call* call = nullptr;
};

// One coroutine's await of another. They form a stack, which the spawned one's step works through:
// g++ does not always make a tail call of symmetric transfer, so long chains would overflow.
class Call {
 public:
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  // Runs until some coroutine waits. False once the spawned one has ended.
  static bool run(std::coroutine_handle<> spawned, PromiseBase& root) {
    if (root.call != nullptr) drop_expired(root);
    for (;;) {
      Call* const innermost = root.call;
      if (innermost == nullptr) {
        spawned.resume();
        if (root.call == nullptr) return !spawned.done();
        continue;
      }
      innermost->callee_.resume();
      if (Call* made = std::exchange(innermost->promise_.call, nullptr)) {
        made->outer_ = std::exchange(root.call, made);
      } else if (innermost->callee_.done()) {
        drop_innermost(root);
      } else {
        return true;
      }
    }
  }

  // Innermost first, and without recursion.
  static void drop_all(PromiseBase& root) noexcept {
    while (root.call != nullptr) drop_innermost(root);
  }

 protected:
  Call(std::coroutine_handle<> callee, PromiseBase& promise) noexcept
      : callee_(callee), promise_(promise) {}
  ~Call() {
    if (callee_) callee_.destroy();
  }

  xtc_deadline_t* deadline_ = nullptr;

 private:
  static void drop_innermost(PromiseBase& root) noexcept {
    Call& call = *std::exchange(root.call, root.call->outer_);
    std::exchange(call.callee_, nullptr).destroy();
    if (call.deadline_ != nullptr) xtc_deadline_end(call.deadline_);
  }

  static void drop_expired(PromiseBase& root) noexcept {
    const xtc_deadline_t* expired = xtc_deadline_expired();
    for (bool is_dropped = expired == nullptr; !is_dropped; drop_innermost(root))
      is_dropped = root.call->deadline_ == expired;
  }

  std::coroutine_handle<> callee_;
  PromiseBase& promise_;
  Call* outer_ = nullptr;
};

template <class T>
class [[nodiscard("it does nothing unless it is awaited")]] CallOf : public Call {
 public:
  explicit CallOf(Stackless<T>& coroutine) : CallOf(coroutine.release()) {}

  bool await_ready() const noexcept { return false; }
  template <class Promise>
  void await_suspend(std::coroutine_handle<Promise> caller) noexcept {
    caller.promise().call = this;
  }
  T await_resume() { return result_.take(); }

 protected:
  Result<T> result_;

 private:
  template <class Frame>
  explicit CallOf(Frame frame) : Call(frame, frame.promise()) {
    frame.promise().result = &result_;
  }
};

template <class T>
class TimedCall : public CallOf<T> {
 public:
  TimedCall(Stackless<T>& coroutine, Timeout timeout) : CallOf<T>(coroutine), timeout_(timeout) {}

  template <class Promise>
  void await_suspend(std::coroutine_handle<Promise> caller) {
    check(xtc_deadline_begin(&deadline_room_, timeout_.ns()));
    this->deadline_ = &deadline_room_;
    CallOf<T>::await_suspend(caller);
  }
  InTime<T> await_resume() { return this->result_.take_if_set(); }

 private:
  Timeout timeout_;
  xtc_deadline_t deadline_room_{};
};

template <class T>
struct WithTimeout {
  WithTimeout(Stackless<T>& its_coroutine, Timeout its_timeout) noexcept
      : coroutine(its_coroutine), timeout(its_timeout) {}
  Stackless<T>& coroutine;
  Timeout timeout;
};

// It waits for nothing.
struct Yield {};

// One word, since there may be millions.
class [[nodiscard("it does nothing unless it is awaited")]] SleepWait : public Awaitable {
 public:
  explicit SleepWait(Duration duration) noexcept : value_(duration.ns()) {}
  // Even a sleep of no time lets the others run.
  bool begin() noexcept {
    if (value_ != 0) value_ = xtc_task_wait(nullptr, 0, value_);
    return value_ >= 0;
  }
  void await_resume() const { check(static_cast<int>(value_)); }

 private:
  std::int64_t value_;  // the duration, and then how the wait began
};

template <class T>
class DelayedValue final : public SleepWait {
 public:
  DelayedValue(Duration delay, T value) : SleepWait(delay), value_(std::move(value)) {}
  T await_resume() {
    SleepWait::await_resume();
    return std::move(value_);
  }

 private:
  T value_;
};

template <class T>
class TaskWait final : public CasesWait {
 public:
  explicit TaskWait(Task<T>& task) noexcept : task_(&task) {}
  bool begin() noexcept {
    // One that has ended may have outlived its loop, and its handle with it.
    if (task_->done()) return xtc_task_must_give_way() != 0;
    const xtc_case_t end = xtc_on_end(task_->native());
    return CasesWait::begin(&end, 1, forever);
  }
  T await_resume() {
    const int code = status();
    if (!task_->done()) check(code);
    return task_->get();
  }

 private:
  Task<T>* task_;
};

// What co_await sees. `Held` is a reference to the caller's wait, which g++ would otherwise copy
// into the frame a second time, or a wait of its own.
template <class Held>
struct Awaiter {
  bool await_ready() const noexcept { return false; }
  bool await_suspend(std::coroutine_handle<>) { return wait.begin(); }
  decltype(auto) await_resume() { return wait.await_resume(); }

  Held wait;
};

template <class T>
struct Promise : PromiseBase {
  Result<T>* result = nullptr;  // given when it is spawned or awaited

  std::suspend_always initial_suspend() const noexcept { return {}; }
  std::suspend_always final_suspend() const noexcept { return {}; }
  void unhandled_exception() noexcept { result->set_exception(); }

  std::suspend_always await_transform(Yield) noexcept { return {}; }
  template <class U>
  Awaiter<TaskWait<U>> await_transform(Task<U>& task) {
    return {TaskWait<U>(task)};
  }
  template <class U>
  Awaiter<TaskWait<U>> await_transform(Task<U>&& task) {
    return {TaskWait<U>(task)};
  }
  template <class U>
  CallOf<U> await_transform(Stackless<U>&& coroutine) {
    return CallOf<U>(coroutine);
  }
  template <class U>
  TimedCall<U> await_transform(WithTimeout<U> timed) {
    return TimedCall<U>(timed.coroutine, timed.timeout);
  }
  template <class Awaited>
  Awaiter<Awaited&> await_transform(Awaited&& awaited) {
    static_assert(
        std::derived_from<std::remove_cvref_t<Awaited>, Awaitable>,
        "a stackless fiber can await only: the waits in xtc::co (yield, sleep_for, after, "
        "read, writable, receive, lock, select and the rest), the xtc::Task of another "
        "fiber, or a call of a coroutine that returns xtc::Stackless");
    return {awaited};
  }
};

template <class T>
struct Returning : Promise<T> {
  template <std::convertible_to<T> U = T>
  void return_value(U&& value) {
    this->result->set_value(std::forward<U>(value));  // NOLINT(*CallAndMessage): see `result`
  }
};

template <>
struct Returning<void> : Promise<void> {
  void return_void() { result->set_value(); }  // NOLINT(*CallAndMessage): likewise
};

}  // namespace detail

// The return type of a coroutine that is to run as a stackless fiber. It starts once it is spawned,
// or awaited by another.
template <class T>
class [[nodiscard("a coroutine runs only once it is spawned or awaited")]] Stackless {
 public:
  struct promise_type : detail::Returning<T> {
    Stackless get_return_object() {
      this->check_layout(Frame::from_promise(*this));
      return Stackless(Frame::from_promise(*this));
    }
  };

  Stackless(Stackless&& other) noexcept : frame_(std::exchange(other.frame_, {})) {}
  Stackless& operator=(Stackless&&) = delete;
  ~Stackless() {
    if (frame_) frame_.destroy();
  }

  // For `spawn`: hands the frame to spawn_step(step, user, on_end, out).
  template <class SpawnStep>
  Task<T> launch(bool is_local, SpawnStep spawn_step) && {
    void* frame = with_outcome();
    return {outcome_of(frame), is_local,
            [&](xtc_task_t** out) { return spawn_step(step, frame, end, out); },
            [&] { end(frame); }};
  }

  // The same with no Task, so its exception leaves its last step.
  template <class SpawnStep>
  void launch_unowned(SpawnStep spawn_step) && {
    void* frame = with_outcome();
    const auto step_or_throw = [](xtc_task_t* self, void* address) {
      const int verdict = step(self, address);
      if (verdict == XTC_TASK_DONE) static_cast<void>(outcome_of(address).take());
      return verdict;
    };
    const int code = spawn_step(+step_or_throw, frame, end);
    if (code != XTC_OK) end(frame);
    detail::check_spawn(code);
  }

 private:
  friend detail::CallOf<T>;
  using Frame = std::coroutine_handle<promise_type>;

  explicit Stackless(Frame frame) : frame_(frame) {}

  Frame release() {
    if (!frame_) throw Error(XTC_E_INVAL, "the coroutine has been spawned or awaited already");
    return std::exchange(frame_, {});
  }

  void* with_outcome() {
    if (frame_) frame_.promise().result = &detail::Outcome<T>::template create<1>(0);
    return release().address();
  }

  static detail::Outcome<T>& outcome_of(void* address) {
    return static_cast<detail::Outcome<T>&>(*Frame::from_address(address).promise().result);
  }

  // If it has begun a wait, the loop calls it next when that is over.
  static int step(xtc_task_t* /*self*/, void* address) {
    const Frame frame = Frame::from_address(address);
    return detail::Call::run(frame, frame.promise()) ? XTC_TASK_RESCHED : XTC_TASK_DONE;
  }

  // The result is let go last of all: after the parameters.
  static void end(void* address) {
    const Frame frame = Frame::from_address(address);
    detail::Outcome<T>& outcome = outcome_of(address);
    detail::Call::drop_all(frame.promise());
    frame.destroy();
    outcome.task_lets_go();
  }

  Frame frame_;
};

// The waits of a stackless fiber. The other headers add theirs.
namespace co {

[[nodiscard]] inline detail::Yield yield() { return {}; }

// Converted here, since g++ keeps every temporary of a co_await in the frame.
detail::SleepWait sleep_for(const std::convertible_to<Duration> auto& duration) {
  return detail::SleepWait(duration);
}

// Gives `value` once `delay` has passed.
template <class T>
[[nodiscard]] detail::DelayedValue<T> after(Duration delay, T value) {
  return {delay, std::move(value)};
}

// Waits for the fiber's waker. False if the time ran out.
inline detail::TimedWait park(Timeout timeout = forever) {
  return detail::TimedWait(timeout, xtc_on_wake());
}

// Awaits the coroutine, and destroys it at whatever wait it is in when time runs out. The result is
// then empty, or false for void.
template <class T>
[[nodiscard]] detail::WithTimeout<T> with_timeout(Timeout timeout, Stackless<T>&& coroutine) {
  return {coroutine, timeout};
}

}  // namespace co
}  // namespace xtc
