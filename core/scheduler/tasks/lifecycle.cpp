// Spawning tasks, their defers, and their handles.
#include "core/scheduler/tasks/lifecycle.hpp"

#include <mutex>
#include <string_view>
#include <utility>

#include "core/scheduler/remote/routing.hpp"
#include "core/scheduler/tasks/cancel.hpp"

namespace xtc::core {

void run_all(Deferred*& list) {
  while (list != nullptr) {
    const Deferred first = *list;
    delete_block(std::exchange(list, first.next));
    if (first.function != nullptr)
      call_contained("a defer", [&] { first.function(first.argument); });
  }
}

void run_deferred(Task& task) {
  Extras& extras = *task.extras;
  while (extras.deferred != nullptr || extras.locals != nullptr) {
    run_all(extras.deferred);
    run_all(extras.locals);
  }
}

[[gnu::noinline]] void destroy_shared(Task& task) { SharedStorage().destroy(task); }

void adopt(Loop& loop, Task& task) {
  loop.ready.push(task);
  loop.counts.add(task.is_fiber(), 1);
  if (loop.is_closing()) cancel(&loop, task);
}

[[gnu::noinline]] int spawn_from_outside(Loop& loop, const SpawnArgs& args, Handle& out) {
  Inbox& inbox = loop.inbox();
  const std::lock_guard lock(inbox);
  if (inbox.is_inherited) return XTC_E_INVAL;
  if (inbox.is_closing) return XTC_E_ABORTED;
  if (!inbox.is_running) return spawn_as_owner(loop, args, out);

  if (args.fiber_function != nullptr && is_at_fiber_limit(loop)) return XTC_E_NOMEM;
  Task* task = SharedStorage().create(args, inbox);
  if (task == nullptr) return XTC_E_NOMEM;
  out = TaskPool::handle_of(*task);
  inbox.post(*task);
  return XTC_OK;
}

int apply_options(const xtc_spawn_opts_t* options, SpawnArgs& args) {
  if (options == nullptr) return XTC_OK;
  if (options->stack_size != 0) {
    if (const int status = check_stack_size(options->stack_size); status != XTC_OK) return status;
    // Each size has a pool of its own.
    constexpr std::size_t step = 16 << 10;
    args.stack_size = (options->stack_size + step - 1) / step * step;
  }
  if (options->name != nullptr) {
    args.extras = new_block<Extras>();
    if (args.extras == nullptr) return XTC_E_NOMEM;
    std::string_view(options->name).copy(args.extras->name, sizeof args.extras->name - 1);
  }
  return XTC_OK;
}

}  // namespace xtc::core

using namespace xtc::core;

int xtc_async(xtc_loop_t* loop, xtc_coro_fn fn, void* arg, xtc_task_t** out) {
  return xtc_async_with(loop, fn, arg, nullptr, out);
}

int xtc_async_with(xtc_loop_t* loop, xtc_coro_fn fn, void* arg, void (*on_end)(void*),
                   xtc_task_t** out) {
  return spawn_task(loop, {.fiber_function = fn, .argument = arg, .on_end = on_end}, out);
}

int xtc_async_opts(xtc_loop_t* loop, xtc_coro_fn fn, void* arg, void (*on_end)(void*),
                   const xtc_spawn_opts_t* opts, xtc_task_t** out) {
  return with_options(opts, {.fiber_function = fn, .argument = arg, .on_end = on_end},
                      [&](const SpawnArgs& args) { return spawn_task(loop, args, out); });
}

int xtc_task_spawn(xtc_loop_t* loop, xtc_task_fn step, void* user, xtc_task_t** out) {
  return xtc_task_spawn_with(loop, step, user, nullptr, out);
}

int xtc_task_spawn_with(xtc_loop_t* loop, xtc_task_fn step, void* user, void (*on_end)(void*),
                        xtc_task_t** out) {
  return spawn_task(loop, {.step_function = step, .argument = user, .on_end = on_end}, out);
}

int xtc_task_spawn_opts(xtc_loop_t* loop, xtc_task_fn step, void* user, void (*on_end)(void*),
                        const xtc_spawn_opts_t* opts, xtc_task_t** out) {
  return with_options(opts, {.step_function = step, .argument = user, .on_end = on_end},
                      [&](const SpawnArgs& args) { return spawn_task(loop, args, out); });
}

int xtc_task_release(xtc_task_t* task) {
  const Handle handle = handle_from(task);
  const Task* local = find_local(handle);
  // A task that has ended is there only because its handle is kept.
  if (local != nullptr && local->state == Task::State::ended && !local->from_shared_storage)
      [[likely]] {
    current_loop()->pools.storage.tasks().destroy(handle);
    return XTC_OK;
  }
  return request(handle, RequestSlot::released);
}

int xtc_loop_has_fence(const xtc_loop_t* loop) {
  return loop == current_loop() && BiasedLock::has_barrier();
}

void xtc_task_fence(xtc_task_t* task) {
  if (find_local(handle_from(task)) == nullptr && BiasedLock::has_barrier()) BiasedLock::barrier();
}

int xtc_task_done(xtc_task_t* task) {
  const int is_done = has_flag(task, RequestSlot::ended);
  if (is_done == 1) sanitizers::acquire(TaskPool::slot_of(handle_from(task)));
  return is_done;
}

xtc_task_t* xtc_task_current(void) {
  const Task* task = current_task();
  return task == nullptr ? nullptr : to_opaque<xtc_task_t>(TaskPool::handle_of(*task));
}

const char* xtc_task_name(void) { return current_task() == nullptr ? "" : current_task()->name(); }

int xtc_defer(void (*fn)(void*), void* arg) {
  Task* task = current_task();
  if (task == nullptr || fn == nullptr) return XTC_E_INVAL;
  Extras* extras = extras_of(*task);
  auto* deferred = extras == nullptr ? nullptr : new_block<Deferred>(extras->deferred, fn, arg);
  if (deferred == nullptr) return XTC_E_NOMEM;
  extras->deferred = deferred;
  return XTC_OK;
}
