// A task's way through its loop: spawned, ended, forgotten. Inline, for spawn's and the switch's
// sake.
#pragma once

#include "core/scheduler/loop.hpp"

namespace xtc::core {

inline void Loop::count(bool fiber, int change) {
  constexpr auto relaxed = std::memory_order_relaxed;
  std::atomic<std::size_t>& live = fiber ? live_fibers_ : live_steps_;
  live.store(live.load(relaxed) + change, relaxed);
}

inline bool Loop::is_at_fiber_limit() const {
  return fiber_limit != SIZE_MAX && fibers_in_the_post + live_fibers_ >= fiber_limit;
}

inline void Loop::admit(Task& task) {
  const bool fiber = task.is_fiber();
  ready.push(task);
  count(fiber, 1);
}

[[gnu::always_inline]] inline int Loop::spawn(const Recipe& recipe, Handle& out) {
  if (closing_) return XTC_E_ABORTED;
  if (recipe.fiber_function != nullptr && is_at_fiber_limit()) return XTC_E_NOMEM;
  Task* task = reserve_place() ? storage_.create(recipe, *inbox_) : nullptr;
  if (task == nullptr) return XTC_E_NOMEM;
  out = TaskPool::handle_of(*task);
  admit(*task);
  return XTC_OK;
}

void destroy_in_depot(Task& task);

inline void Loop::destroy(Task& task) {
  if (task.from_depot) [[unlikely]] {
    destroy_in_depot(task);
  } else {
    storage_.tasks().destroy(task);
  }
}

inline void notify_waiters(Task& task, int status, std::intptr_t result) {
  while (!task.waiters.empty()) {
    Waiter& waiter = task.waiters.pop();
    waiter.status = status;
    waiter.result = result;
    waiter.notify(waiter);
  }
}

// Ends the running task's last turn, once its code has all run.
[[gnu::always_inline]] inline void Loop::retire(Task& task) {
  ready.pop(task);
  count(task.is_fiber(), -1);
  if (task.cancel_requested) task.status = XTC_E_ABORTED;
  task.state = Task::State::ended;
  TaskPool::slot_of(task).set(TaskSlot::ended);
  notify_waiters(task, task.status, task.result);
  if (!task.handle_kept) destroy(task);
}

// From any thread, on a loop that may be running.
int spawn_from_outside(Loop& loop, const Recipe& recipe, Handle& out);

[[gnu::always_inline]] inline int spawn(xtc_loop_t* loop, const Recipe& recipe, Handle& out) {
  if (loop == nullptr || !recipe.is_valid()) return XTC_E_INVAL;
  if (loop == current_loop()) [[likely]] {
    return loop_from(loop).spawn(recipe, out);
  }
  // Copies, so that the caller's can stay in registers.
  Handle handle{};
  const int status = spawn_from_outside(loop_from(loop), Recipe(recipe), handle);
  out = handle;
  return status;
}

// The same for the C API, on a loop or an executor. The handle is stored only on success, and
// perhaps after the task has started on another thread.
template <class Place>
[[gnu::always_inline]] inline int spawn_task(Place* place, Recipe recipe, xtc_task_t** out) {
  recipe.keep_handle = out != nullptr;
  Handle handle{};
  const int status = spawn(place, recipe, handle);
  if (status == XTC_OK && out != nullptr) *out = to_opaque<xtc_task_t>(handle);
  return status;
}

// Last first.
void run_deferred(Task& task);

inline void clean_up(Task& task) {
  task.is_cleaning_up = true;
  if (task.deferred != nullptr) [[unlikely]] {
    run_deferred(task);
  }
  if (task.on_end != nullptr) {
    call_contained("a task's on_end", [&] { task.on_end(task.argument); });
    if (task.deferred != nullptr) run_deferred(task);
  }
}

}  // namespace xtc::core
