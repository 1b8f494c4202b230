// The loop, its timers and the executor, as owning objects.
#pragma once

#include <xtc_exec.h>
#include <xtc/fiber.hpp>
#include <xtc/stackless.hpp>

#include <concepts>
#include <cstddef>
#include <memory>
#include <utility>

namespace xtc {

struct SpawnOptions {
  const char* name = nullptr;  // for messages and debuggers; its first 31 bytes are copied
  std::size_t stack_size = 0;  // 0 means xtc_stack_size()
};

namespace detail {

// `spawn` for a place where tasks run: a loop or an executor.
template <class Place, auto spawn_fiber, auto spawn_step, auto spawn_fiber_opts,
          auto spawn_step_opts>
class Spawner {
 public:
  explicit Spawner(Place* place) noexcept : place_(place) {}

  // A stackful fiber that calls `function`.
  template <std::invocable F>
  Task<ResultOf<F>> spawn(F function) const {
    require_plain_function<F>();
    return FiberBody<F>::launch(std::move(function), is_local(),
                                [this](auto... rest) { return spawn_fiber(place_, rest...); });
  }

  template <class T>
  Task<T> spawn(Stackless<T> coroutine) const {
    return std::move(coroutine).launch(
        is_local(), [this](auto... rest) { return spawn_step(place_, rest...); });
  }

  template <std::invocable F>
  Task<ResultOf<F>> spawn(const SpawnOptions& options, F function) const {
    require_plain_function<F>();
    return FiberBody<F>::launch(std::move(function), is_local(), with(options, spawn_fiber_opts));
  }

  template <class T>
  Task<T> spawn(const SpawnOptions& options, Stackless<T> coroutine) const {
    return std::move(coroutine).launch(is_local(), with(options, spawn_step_opts));
  }

  Place* native() const noexcept { return place_; }

 private:
  bool is_local() const noexcept {
    if constexpr (std::same_as<Place, xtc_loop_t>) return xtc_loop_has_fence(place_) != 0;
    return false;
  }

  template <class Spawn>
  auto with(const SpawnOptions& options, Spawn spawn_opts) const {
    return [this, spawn_opts, opts = xtc_spawn_opts_t{options.name, options.stack_size}](
               auto function, void* argument, auto on_end, xtc_task_t** out) {
      return spawn_opts(place_, function, argument, on_end, &opts, out);
    };
  }

  Place* place_;
};

}  // namespace detail

// Owns a pending call: when the timer goes, on any thread, the call is withdrawn.
class [[nodiscard("dropping a Timer cancels it")]] Timer {
 public:
  Timer() = default;

  template <std::invocable F>
  Timer(xtc_loop_t* loop, Duration delay, F function) {
    auto call = std::make_unique<Call<F>>(std::move(function));
    detail::check(xtc_timer_set(loop, delay.ns(), Call<F>::fire, call.get(), &call->handle));
    call_ = std::move(call);
  }

  void cancel() noexcept { call_.reset(); }

 private:
  struct Pending : detail::Cached {
    virtual ~Pending() = default;
    xtc_timer_t* handle = nullptr;
  };

  template <class F>
  struct Call final : Pending {
    explicit Call(F callable) : function(std::move(callable)) {}
    ~Call() override { xtc_timer_cancel(handle); }  // before the function goes

    // Moved out first, since the function may drop or replace its own timer.
    static void fire(void* self) {
      F moved = std::move(static_cast<Call*>(self)->function);
      moved();
    }

    F function;
  };

  std::unique_ptr<Pending> call_;
};

// A loop that something else owns.
class LoopRef : public detail::Spawner<xtc_loop_t, xtc_async_with, xtc_task_spawn_with,
                                       xtc_async_opts, xtc_task_spawn_opts> {
 public:
  using Spawner::Spawner;

  template <std::invocable F>
  Timer after(Duration delay, F function) const {
    return Timer(native(), delay, std::move(function));
  }

  void run() const { detail::check_run(xtc_loop_run(native()), native()); }
  void stop() const noexcept { xtc_loop_stop(native()); }
  std::size_t live() const noexcept { return xtc_loop_live(native()); }
};

class Loop : public LoopRef {
 public:
  explicit Loop(const char* poller = nullptr) : LoopRef(create(poller)) {}
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;
  ~Loop() { xtc_loop_fini(native()); }

 private:
  static xtc_loop_t* create(const char* poller) {
    xtc_loop_t* loop = nullptr;
    detail::check(xtc_loop_init_with(&loop, poller), "unknown poller, given here or in XTC_POLLER");
    return loop;
  }
};

inline LoopRef this_loop() noexcept { return LoopRef(xtc_loop_current()); }

// Spawns a fiber of either kind on the running loop.
template <class Body>
auto spawn(Body body) {
  return this_loop().spawn(std::move(body));
}

template <class Body>
auto spawn(const SpawnOptions& options, Body body) {
  return this_loop().spawn(options, std::move(body));
}

class Executor : public detail::Spawner<xtc_exec_t, xtc_exec_async_with, xtc_exec_spawn_with,
                                        xtc_exec_async_opts, xtc_exec_spawn_opts> {
 public:
  // 0 loops means one per core that the process may run on.
  explicit Executor(int loops = 0) : Spawner(create(loops)) {}
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  ~Executor() { xtc_exec_fini(native()); }

  void run() const { detail::check_run(xtc_exec_run(native()), loop(0).native()); }
  void stop() const noexcept { xtc_exec_stop(native()); }
  int size() const noexcept { return xtc_exec_n_loops(native()); }
  LoopRef loop(int index) const noexcept { return LoopRef(xtc_exec_loop(native(), index)); }

 private:
  static xtc_exec_t* create(int loops) {
    xtc_exec_t* executor = nullptr;
    const int code = xtc_exec_init(&executor, loops);
    if (code == XTC_E_INVAL || code == XTC_E_RANGE)
      throw Error(code, "an executor has from 1 to 1024 loops, or 0 for one on each core");
    detail::check(code);
    return executor;
  }
};

}  // namespace xtc
