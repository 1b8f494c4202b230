// Stackful fibers from any callable, and what they can do while they run.
#pragma once

#include <xtc_async.h>
#include <xtc_blocking.h>
#include <xtc_proc.h>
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
  static void give(F callable, HandOver hand_over) {
    auto closure = std::make_unique<Closure>(std::move(callable));
    check(hand_over(closure.get()));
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
  static Task<ResultOf<F>> launch(F function, SpawnFiber spawn_fiber) {
    OutcomeShare<ResultOf<F>> outcome(&Head::template create<alignof(F)>(sizeof(F)));
    void* body = new (outcome->template body<alignof(F)>()) F(std::move(function));
    return {*outcome.release(), [&](xtc_task_t** out) { return spawn_fiber(run, body, end, out); },
            [&] { end(body); }};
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
    outcome_of(body).let_go();
  }
};

}  // namespace detail

inline void yield() { xtc_yield(); }

inline void sleep_for(Duration duration) { detail::check(xtc_proc_sleep(duration.ns())); }

// Waits for the fiber's waker. False if the time ran out.
inline bool park(Timeout timeout = forever) {
  return detail::check_in_time(xtc_park(timeout.ns()));
}

// Wakes a parked fiber, from any thread.
class Waker {
 public:
  // The waker of the running fiber.
  static Waker current() { return Waker(xtc_task_current()); }

  explicit Waker(xtc_task_t* task) { detail::check(xtc_task_waker(task, &waker_)); }
  void wake() const { detail::check(xtc_waker_wake(&waker_)); }

 private:
  xtc_waker_t waker_{};
};

// Calls `function` when the running task ends, after its locals are gone.
template <std::invocable F>
void defer(F function) {
  using Closure = detail::Closure<F>;
  Closure::give(std::move(function),
                [](void* self) { return xtc_defer(Closure::call_once, self); });
}

// Calls `function` on a pool thread while the fiber is parked, and gives its value or exception.
template <std::invocable F>
detail::ResultOf<F> blocking(F function) {
  detail::Result<detail::ResultOf<F>> result;
  auto call = [&] { result.capture(function); };
  const auto run = [](void* self) {
    (*static_cast<decltype(call)*>(self))();
    return 0;
  };
  detail::check(xtc_blocking_run(run, &call, nullptr));
  return result.take();
}

}  // namespace xtc
