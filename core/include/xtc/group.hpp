// Task groups: children that end before their parent goes on.
#pragma once

#include <xtc_sync.h>
#include <xtc/loop.hpp>

#include <concepts>
#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

namespace xtc {

// Its children run in no set order, and on an executor idle loops take them. The first exception
// cancels the others. Its destructor cancels and waits.
class TaskGroup {
 public:
  // On the running loop, or on its executor.
  TaskGroup() {
    detail::check(xtc_group_init(&group_, nullptr),
                  "outside a loop, give the TaskGroup a Loop or an Executor");
  }
  explicit TaskGroup(const LoopRef& loop) { detail::check(xtc_group_init(&group_, loop.native())); }
  explicit TaskGroup(const Executor& executor) {
    detail::check(xtc_group_init_exec(&group_, executor.native()));
  }
  TaskGroup(const TaskGroup&) = delete;
  TaskGroup& operator=(const TaskGroup&) = delete;
  ~TaskGroup() { detail::require_no_waiters(xtc_group_fini(&group_), "a task group"); }

  // From anywhere, a child included.
  template <std::invocable F>
  void spawn(F function) {
    detail::require_plain_function<F>();
    if constexpr (std::is_trivially_copyable_v<F> && sizeof(F) <= 256 &&
                  alignof(F) <= alignof(std::max_align_t)) {
      const auto call = [](void* copy) { static_cast<void>((*static_cast<F*>(copy))()); };
      detail::check_spawn(xtc_group_spawn_copy(&group_, call, std::addressof(function), sizeof(F)));
    } else {
      using Closure = detail::Closure<F>;
      Closure::give(std::move(function), [this](void* self) {
        return xtc_group_spawn(&group_, Closure::call, self, Closure::destroy);
      });
    }
  }
  template <class T>
  void spawn(Stackless<T> coroutine) {
    std::move(coroutine).launch_unowned(
        [this](auto... rest) { return xtc_group_spawn_step(&group_, rest...); });
  }
  template <std::invocable F>
  void spawn(const SpawnOptions& options, F function) {
    detail::require_plain_function<F>();
    using Closure = detail::Closure<F>;
    const xtc_spawn_opts_t opts{options.name, options.stack_size};
    Closure::give(std::move(function), [&](void* self) {
      return xtc_group_spawn_opts(&group_, Closure::call, self, Closure::destroy, &opts);
    });
  }
  template <class T>
  void spawn(const SpawnOptions& options, Stackless<T> coroutine) {
    const xtc_spawn_opts_t opts{options.name, options.stack_size};
    std::move(coroutine).launch_unowned(
        [&](auto... rest) { return xtc_group_spawn_step_opts(&group_, rest..., &opts); });
  }

  // Until no child is left; then it rethrows the first exception. The group can be used again.
  void wait(Timeout timeout = forever) { finish(xtc_group_wait(&group_, timeout.ns())); }

  // Also those that are spawned before the next wait is over.
  void cancel() noexcept { xtc_group_cancel(&group_); }

  xtc_group_t* native() noexcept { return &group_; }

  // For co::wait.
  xtc_case_t describe() noexcept { return xtc_on_group(&group_); }
  void finish(int code) {
    if (code == XTC_E_INTERNAL) xtc_group_rethrow(&group_);
    if (code == XTC_E_DEADLK) throw DeadlockError(xtc_group_loop(&group_), nullptr);
    detail::check_wait(code);
  }

 private:
  xtc_group_t group_;
};

namespace co {

inline detail::Waiting<TaskGroup&> wait(TaskGroup& group, Timeout timeout = forever) {
  return detail::Waiting<TaskGroup&>(timeout, group);
}

}  // namespace co
}  // namespace xtc
