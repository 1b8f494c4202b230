// Stackful fibers from any callable, and what they can do while they run.
#pragma once

#include <xtc_async.h>
#include <xtc_blocking.h>
#include <xtc_proc.h>
#include <xtc/task.hpp>

#include <concepts>
#include <memory>
#include <optional>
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

template <class F>
class FiberBody final : public Outcome<ResultOf<F>> {
 public:
  explicit FiberBody(F function) : function_(std::move(function)) {}

  // Hands a new body to spawn_fiber(fn, arg, on_end, out).
  template <class SpawnFiber>
  static Task<ResultOf<F>> launch(F function, SpawnFiber spawn_fiber) {
    auto body = std::make_unique<FiberBody>(std::move(function));
    xtc_task_t* handle = nullptr;
    check(spawn_fiber(run, body.get(), end, &handle));
    return {handle, body.release()};
  }

 private:
  static std::intptr_t run(void* self) {
    auto& body = *static_cast<FiberBody*>(self);
    body.capture(*body.function_);
    return 0;
  }

  // The captures go when the fiber ends, not when its handle does.
  static void end(void* self) {
    auto& body = *static_cast<FiberBody*>(self);
    body.function_.reset();
    body.let_go();
  }

  std::optional<F> function_;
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
