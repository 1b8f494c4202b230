// A task's way through its loop: spawned, ended, forgotten. Inline, for spawn's and the switch's
// sake.
#pragma once

#include "core/scheduler/blocks.hpp"
#include "core/scheduler/loop.hpp"
#include "core/scheduler/wait/join.hpp"

namespace xtc::core {

// A call at a task's end: a defer, or the destructor of the fiber-local value with that key.
struct Deferred {
  Deferred* next;
  void (*function)(void*);
  void* argument;
  std::uintptr_t key = 0;
};

// Empties the list, also of what the calls add to it.
void run_all(Deferred*& list);

// Null if memory has run out.
inline Extras* extras_of(Task& task) {
  if (task.extras == nullptr) task.extras = new_block<Extras>();
  return task.extras;
}

inline bool is_at_fiber_limit(const Loop& loop) {
  const std::size_t limit = loop.counts.fiber_limit;
  return limit != SIZE_MAX && loop.inbox().new_fibers + loop.counts.fibers >= limit;
}

// Each task of the loop's own storage has room for a timer, so that its timeouts need no memory.
[[gnu::always_inline]] inline bool reserve_timer_for_task(Loop& loop) {
  const TaskPool& tasks = loop.pools.storage.tasks();
  return __builtin_expect(!tasks.is_full(), true) ||
         loop.timers.queue.reserve(tasks.next_capacity() + loop.timers.callbacks.capacity());
}

// As the loop's owner. The task is counted, and the caller queues it.
[[gnu::always_inline]] inline int create_task(Loop& loop, const SpawnArgs& args, Task*& out,
                                              Handle& handle) {
  if (loop.is_closing()) return XTC_E_ABORTED;
  const bool is_fiber = args.fiber_function != nullptr;
  if (is_fiber && is_at_fiber_limit(loop)) return XTC_E_NOMEM;
  if (!reserve_timer_for_task(loop)) return XTC_E_NOMEM;
  out = loop.pools.storage.create(args, loop.inbox(), handle);
  if (out == nullptr) return XTC_E_NOMEM;
  loop.counts.add(is_fiber, 1);
  return XTC_OK;
}

[[gnu::always_inline]] inline int spawn_as_owner(Loop& loop, const SpawnArgs& args, Handle& out) {
  Task* task = nullptr;
  if (const int status = create_task(loop, args, task, out); status != XTC_OK) return status;
  loop.ready.push(*task);
  return XTC_OK;
}

// From any thread, on a loop that may be running.
int spawn_from_outside(Loop& loop, const SpawnArgs& args, Handle& out);

// Takes in a task from the shared storage. Its spawner has been told of success, so this cannot
// fail.
void adopt(Loop& loop, Task& task);

[[gnu::always_inline]] inline int spawn(xtc_loop_t* loop, const SpawnArgs& args, Handle& out) {
  if (loop == nullptr || !args.is_valid()) return XTC_E_INVAL;
  if (loop == current_loop()) [[likely]] {
    return spawn_as_owner(loop_from(loop), args, out);
  }
  // Copies, so that the caller's can stay in registers.
  Handle handle{};
  const int status = spawn_from_outside(loop_from(loop), SpawnArgs(args), handle);
  out = handle;
  return status;
}

// The same for the C API, on a loop or an executor. The handle is stored only on success, and
// perhaps after the task has started on another thread.
template <class Place>
[[gnu::always_inline]] inline int spawn_task(Place* place, SpawnArgs args, xtc_task_t** out) {
  args.keep_handle = out != nullptr;
  Handle handle{};
  const int status = spawn(place, args, handle);
  if (status == XTC_OK && out != nullptr) *out = to_opaque<xtc_task_t>(handle);
  return status;
}

// Puts the options, which may be null, into `args`, and calls spawn_with(args).
int apply_options(const xtc_spawn_opts_t* options, SpawnArgs& args);
template <class Spawn>
int with_options(const xtc_spawn_opts_t* options, SpawnArgs args, Spawn spawn_with) {
  int status = apply_options(options, args);
  if (status == XTC_OK) status = spawn_with(args);
  if (status != XTC_OK && args.extras != nullptr) delete_block(args.extras);
  return status;
}

// Defers, last first, and then the fiber-local values.
void run_deferred(Task& task);

inline void clean_up(Task& task) {
  task.is_cleaning_up = true;
  if (task.extras != nullptr) [[unlikely]] {
    run_deferred(task);
  }
  if (task.on_end != nullptr)
    call_contained("a task's on_end", [&] { task.on_end(task.argument); });
  if (task.extras != nullptr) [[unlikely]] {
    run_deferred(task);
    delete_block(std::exchange(task.extras, nullptr));
  }
}

void destroy_shared(Task& task);

inline void destroy(Loop& loop, Task& task) {
  assert(task.state == Task::State::ended && task.joiners.empty());
  if (task.from_shared_storage) [[unlikely]] {
    destroy_shared(task);
  } else {
    loop.pools.storage.tasks().destroy(task);
  }
}

// Ends the running task's last turn, once its code has all run.
[[gnu::always_inline]] inline void retire(Loop& loop, Task& task) {
  assert(!task.timer_is_set());
  loop.ready.pop(task);
  loop.counts.add(task.is_fiber(), -1);
  if (task.cancel_requested) task.status = XTC_E_ABORTED;
  task.state = Task::State::ended;
  if (loop.thread.sanitized) [[unlikely]] {
    sanitizers::release(&TaskPool::slot_of(task));
  }
  TaskPool::slot_of(task).set(RequestSlot::ended);
  tell_joiners(loop, task);
  if (!task.handle_kept) destroy(loop, task);
}

// xtc_task_release, as the task's owner.
inline int release(Loop* loop, Task& task) {
  if (!task.handle_kept) return XTC_E_INVAL;
  task.handle_kept = false;
  if (task.state == Task::State::ended) [[likely]] {
    destroy(*loop, task);
  } else {
    TaskPool::slot_of(task).set(RequestSlot::released);
  }
  return XTC_OK;
}

// Ended ones too. `visit` may destroy the task, but may not lock an inbox.
template <class Visit>
void for_each_task(Loop& loop, Visit visit) {
  loop.pools.storage.tasks().for_each(visit);
  SharedStorage().for_each(loop.inbox(), visit);
}

}  // namespace xtc::core
