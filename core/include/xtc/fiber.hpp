// Stackful fibers from any callable, and what they can do while they run.
#pragma once

#include <xtc_async.h>
#include <xtc_blocking.h>
#include <xtc_proc.h>
#include <xtc/stackless.hpp>
#include <xtc/task.hpp>

#include <concepts>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

namespace xtc {
namespace detail {

template <class F>
using ResultOf = std::remove_cvref_t<std::invoke_result_t<F&>>;

template <class T>
inline constexpr bool is_stackless = false;
template <class T>
inline constexpr bool is_stackless<Stackless<T>> = true;

template <class F>
constexpr void require_plain_function() {
  static_assert(!is_stackless<ResultOf<F>>,
                "spawn the coroutine itself, not a function that makes one: spawn(function())");
}

// A callable on the heap, for C calls that take a function and a pointer.
template <class F>
struct Closure : Cached {
  explicit Closure(F callable) : function(std::move(callable)) {}

  static void call(void* self) { static_cast<Closure*>(self)->function(); }
  static void destroy(void* self) { delete static_cast<Closure*>(self); }
  static void call_once(void* self) {
    const std::unique_ptr<Closure> owner(static_cast<Closure*>(self));
    owner->function();
  }

  // Gives a new closure to hand_over(pointer), which keeps it if it returns XTC_OK.
  template <class HandOver>
  static void give(F callable, HandOver hand_over, void (*check_code)(int) = check_spawn) {
    auto closure = std::make_unique<Closure>(std::move(callable));
    check_code(hand_over(closure.get()));
    [[maybe_unused]] const Closure* kept = closure.release();
  }

  F function;
};

// A fiber whose function is the body of its outcome.
template <class F>
class FiberBody {
 public:
  // Hands a new body to spawn_fiber(fn, arg, on_end, out).
  template <class SpawnFiber>
  static Task<ResultOf<F>> launch(F function, bool is_local, SpawnFiber spawn_fiber) {
    OutcomeShare<ResultOf<F>> outcome(&Head::template create<alignof(F)>(sizeof(F)));
    void* body = new (outcome->template body<alignof(F)>()) F(std::move(function));
    return {*outcome.release(), is_local,
            [&](xtc_task_t** out) { return spawn_fiber(run, body, end, out); }, [&] { end(body); }};
  }

 private:
  using Head = Outcome<ResultOf<F>>;

  static Head& outcome_of(void* body) { return Head::template of_body<alignof(F)>(body); }

  static std::intptr_t run(void* body) {
    outcome_of(body).capture(*static_cast<F*>(body));
    return 0;
  }

  // The captures go when the fiber ends, not when its handle does.
  static void end(void* body) {
    std::destroy_at(static_cast<F*>(body));
    outcome_of(body).task_lets_go();
  }
};

// A call on the blocking pool, as a case. `F` may be a reference.
template <class F>
class BlockingCall {
 public:
  explicit BlockingCall(F&& function) : function_(std::forward<F>(function)) {}

  static int run(void* self) {
    auto& call = *static_cast<BlockingCall*>(self);
    call.result_.capture(call.function_);
    return 0;
  }
  xtc_case_t describe() noexcept { return xtc_on_blocking(run, this, nullptr); }
  ResultOf<F> finish(int code) {
    check_wait(code);
    return result_.take();
  }

 private:
  F function_;
  Result<ResultOf<F>> result_;
};

}  // namespace detail

inline void yield() { xtc_yield(); }

inline void sleep_for(Duration duration) {
  detail::check(xtc_proc_sleep(duration.ns()),
                "xtc::sleep_for needs a stackful fiber; a stackless one must co_await "
                "xtc::co::sleep_for, and "
                "a plain thread has std::this_thread::sleep_for");
}

// Waits for the fiber's waker. False if the time ran out.
inline bool park(Timeout timeout = forever) {
  const int code = xtc_park(timeout.ns());
  if (code == XTC_E_AGAIN) return false;
  detail::check(code,
                "xtc::park needs a stackful fiber; a stackless one must co_await xtc::co::park");
  return true;
}

// Wakes a parked fiber, from any thread.
class Waker {
 public:
  // The waker of the running fiber.
  static Waker current() { return Waker(xtc_task_current()); }

  explicit Waker(xtc_task_t* task) {
    detail::check(xtc_task_waker(task, &waker_), "only a task that is alive has a waker");
  }
  void wake() const { detail::check(xtc_waker_wake(&waker_)); }

 private:
  xtc_waker_t waker_{};
};

// Calls `function` when the running task ends, after its locals are gone.
template <std::invocable F>
void defer(F function) {
  using Closure = detail::Closure<F>;
  Closure::give(
      std::move(function), [](void* self) { return xtc_defer(Closure::call_once, self); },
      [](int code) { detail::check(code, "xtc::defer needs a running task"); });
}

// Calls `function` on a pool thread while the fiber is parked, and gives its value or exception.
template <std::invocable F>
detail::ResultOf<F> blocking(F function) {
  detail::BlockingCall<F&> call(function);
  return call.finish(xtc_blocking_run(call.run, &call, nullptr));
}

// Calls `function`, and cancels it at whatever wait it is in when time runs out. The result is then
// empty, or false for void. These nest, and work in a plain thread too.
template <std::invocable F>
detail::InTime<detail::ResultOf<F>> with_timeout(Timeout timeout, F&& function) {
  detail::InTime<detail::ResultOf<F>> result{};
  auto call = [&] {
    if constexpr (std::is_void_v<detail::ResultOf<F>>) {
      function();
      result = true;
    } else {
      result.emplace(function());
    }
  };
  const auto run = [](void* self) { (*static_cast<decltype(call)*>(self))(); };
  detail::check_wait_in_time(xtc_with_timeout(timeout.ns(), run, &call));
  return result;
}

namespace co {

template <std::invocable F>
auto blocking(F&& function) {
  detail::require_safe_in_co_await<F>();
  return detail::Waiting<detail::BlockingCall<F>>(forever, std::forward<F>(function));
}

}  // namespace co
}  // namespace xtc
