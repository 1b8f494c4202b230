// A loop and its tasks, as a check sets them up.
#pragma once

#include <xtc_async.h>
#include <xtc_loop.h>
#include <xtc_proc.h>

#include "harness/guest/checks/support/callback.hpp"

namespace xtc::guest {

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

// Functions that do nothing, for calls that must be refused.
std::intptr_t idle_fiber(void*);
int idle_step(xtc_task_t*, void*);
void idle_call(void*);

}  // namespace xtc::guest
