// Lets a check hand lambdas to the C API, and makes sure that each of them runs to its end.
#pragma once

#include <xtc_async.h>
#include <xtc_loop.h>
#include <xtc_proc.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "harness/guest/check.hpp"

namespace xtc::guest {

inline constexpr std::int64_t microsecond = 1000;
inline constexpr std::int64_t millisecond = 1000 * microsecond;
// A wait of this length that is not cut short runs into the check's time limit.
inline constexpr std::int64_t hour = 3'600'000 * millisecond;
inline constexpr std::int64_t no_timeout = -1;

// What happened, in order, as words with spaces between.
class Log {
 public:
  void operator()(std::string_view word);
  void operator()(std::string_view word, long long number);
  operator std::string_view() const { return words_; }

 private:
  std::string words_;
};

// Calls a function when its scope ends, also by unwinding.
template <class F>
struct OnExit {
  F function;
  ~OnExit() { function(); }
};
template <class F>
OnExit(F) -> OnExit<F>;

// A copy of the bytes that lasts as long as the process.
void* stash(const void* bytes, std::size_t size);

// A lambda as a C function and its argument.
template <class Result, class F>
struct Callback {
  static_assert(std::is_trivially_destructible_v<F>);
  explicit Callback(const F& function) : argument(stash(&function, sizeof function)) {}

  static Result call(void* self) {
    F& function = *static_cast<F*>(self);
    if constexpr (std::is_void_v<decltype(function())>) {
      function();
      return Result();
    } else {
      return static_cast<Result>(function());
    }
  }

  void* argument;
};

// Bodies that have been spawned and have not returned.
extern std::atomic<int> unfinished_bodies;

template <class F>
auto must_return(F body) {
  ++unfinished_bodies;
  return [body]() mutable {
    std::intptr_t result = 0;
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
    } else {
      result = body();
    }
    --unfinished_bodies;
    return result;
  };
}

template <class F>
auto must_not_return(F body) {
  return [body]() mutable {
    body();
    fail("a fiber ran on past the point where it should have been ended");
  };
}

// Spawns on a loop that something else owns. The body of a `fiber` or `process` must return before
// the last Scene is gone; a `doomed` one must not.
class Cast {
 public:
  explicit Cast(xtc_loop_t* loop) : loop_(loop) {}
  operator xtc_loop_t*() const { return loop_; }

  xtc_task_t* fiber(auto body) const { return any_fiber(must_return(body)); }
  xtc_task_t* doomed_fiber(auto body) const { return any_fiber(must_not_return(body)); }

  xtc_pid_t process(auto body, xtc_proc_opts_t options = {}) const {
    return any_process(must_return(body), options);
  }
  xtc_pid_t doomed_process(auto body, xtc_proc_opts_t options = {}) const {
    return any_process(must_not_return(body), options);
  }

  // `step` takes the task and returns XTC_TASK_*.
  template <class F>
  xtc_task_t* step_task(F step) const {
    return spawn([](xtc_task_t* self, void* f) -> int { return (*static_cast<F*>(f))(self); },
                 stash(&step, sizeof step));
  }

  template <class F>
  xtc_timer_t* timer(std::int64_t ns, F function) const {
    const Callback<void, F> callback(function);
    return set(ns, callback.call, callback.argument);
  }

  // With no promise about how the body ends.
  template <class F>
  xtc_task_t* any_fiber(F body) const {
    const Callback<std::intptr_t, F> callback(body);
    return spawn(callback.call, callback.argument);
  }
  template <class F>
  xtc_pid_t any_process(F body, const xtc_proc_opts_t& options) const {
    const Callback<void, F> callback(body);
    return spawn(callback.call, callback.argument, options);
  }

 private:
  xtc_task_t* spawn(xtc_coro_fn function, void* argument) const;
  xtc_task_t* spawn(xtc_task_fn function, void* argument) const;
  xtc_pid_t spawn(xtc_proc_fn function, void* argument, const xtc_proc_opts_t& options) const;
  xtc_timer_t* set(std::int64_t ns, void (*function)(void*), void* argument) const;

  xtc_loop_t* loop_;
};

// A loop of the check's own.
class Scene : public Cast {
 public:
  Scene();
  Scene(const Scene&) = delete;
  Scene& operator=(const Scene&) = delete;
  ~Scene();

  // Runs the loop, which must return with nothing left.
  void run() const;
  // xtc_loop_fini, ahead of the destructor.
  void close();

 private:
  bool open_ = true;
};

void in_fiber(auto body) {
  const Scene scene;
  scene.fiber(body);
  scene.run();
}

void in_process(auto body, xtc_proc_opts_t options = {}) {
  const Scene scene;
  scene.process(body, options);
  scene.run();
}

// The loop that is running the caller.
inline Cast here() { return Cast(xtc_loop_current()); }

template <class F>
void defer_call(F function) {
  const Callback<void, F> callback(function);
  REQUIRE_OK(xtc_defer(callback.call, callback.argument));
}

// xtc_await, which must succeed.
std::intptr_t result_of(xtc_task_t* task);
// xtc_await's code.
inline int outcome_of(xtc_task_t* task) { return xtc_await(task, nullptr); }
void wake(xtc_task_t* task);

void send_text(xtc_pid_t to, std::string_view text);
// The next message, or "(none)" after the timeout.
std::string receive_text(std::int64_t timeout = no_timeout);
// The next message must be one that `decode` accepts, about `pid`. Gives its reason.
int receive_reason(decltype(xtc_down_decode) decode, xtc_pid_t pid);

// A thread that is joined at the end of the scope.
class Thread {
 public:
  template <class F>
  explicit Thread(F body) {
    const Callback<void, F> callback(body);
    start(callback.call, callback.argument);
  }
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;
  ~Thread();

 private:
  void start(void (*function)(void*), void* argument);
  void* thread_ = nullptr;
};

// Blocks the thread until the flag is set.
void wait_for(const std::atomic<bool>& flag);
// Different on each live thread, and read afresh on each call.
const void* thread_tag();

// For checks of how libxtc lays stacks out, which it does not do for Win32 fibers.
void skip_if_system_makes_stacks();

// Functions that do nothing, for calls that must be refused.
std::intptr_t idle_fiber(void*);
int idle_step(xtc_task_t*, void*);
void idle_call(void*);

}  // namespace xtc::guest
