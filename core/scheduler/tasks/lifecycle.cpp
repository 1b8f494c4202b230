// Spawning tasks, their defers, and their handles.
#include "core/scheduler/tasks/lifecycle.hpp"

#include <utility>

#include "core/scheduler/mail/routing.hpp"
#include "core/scheduler/tasks/cancel.hpp"

namespace xtc::core {

struct Deferred {
  Deferred* next;
  void (*function)(void*);
  void* argument;
};

void run_deferred(Task& task) {
  while (task.deferred != nullptr) {
    const Deferred first = *task.deferred;
    delete_block(std::exchange(task.deferred, first.next));
    call_contained("a defer", [&] { first.function(first.argument); });
  }
}

[[gnu::noinline]] void destroy_in_depot(Task& task) { Depot().destroy(task); }

void Loop::adopt(Task& task) {
  // Its spawner has been told of success, so it must run. The memory is little, and tasks that
  // have started are likely to free some.
  while (!reserve_place()) xtc_sleep_ns(1'000'000);
  admit(task);
  if (closing_) cancel(this, task);
}

[[gnu::noinline]] int spawn_from_outside(Loop& loop, const Recipe& recipe, Handle& out) {
  Inbox& inbox = loop.inbox();
  const std::lock_guard lock(inbox.mutex);
  if (inbox.closing) return XTC_E_ABORTED;
  if (!inbox.running) return loop.spawn(recipe, out);

  if (recipe.fiber_function != nullptr && loop.is_at_fiber_limit()) return XTC_E_NOMEM;
  auto* letter = new_block<Letter>();
  if (letter == nullptr) return XTC_E_NOMEM;
  const Task* created = Depot().create(recipe, inbox);
  if (created == nullptr) {
    delete_block(letter);
    return XTC_E_NOMEM;
  }
  letter->to = out = TaskPool::handle_of(*created);
  letter->open = [](Letter& self, Loop* owner, Task* task) -> Letter* {
    owner->adopt(*task);
    owner->fibers_in_the_post -= task->is_fiber();
    delete_block(&self);
    return nullptr;
  };
  loop.fibers_in_the_post += created->is_fiber();
  inbox.push(*letter);
  return XTC_OK;
}

namespace {

int release(Loop* loop, Task& task) {
  if (!task.handle_kept) return XTC_E_INVAL;
  task.handle_kept = false;
  if (task.state == Task::State::ended) {
    loop->destroy(task);
  } else {
    TaskPool::slot_of(task).set(TaskSlot::released);
  }
  return XTC_OK;
}

}  // namespace
}  // namespace xtc::core

using namespace xtc::core;

int xtc_async(xtc_loop_t* loop, xtc_coro_fn fn, void* arg, xtc_task_t** out) {
  return xtc_async_with(loop, fn, arg, nullptr, out);
}

int xtc_async_with(xtc_loop_t* loop, xtc_coro_fn fn, void* arg, void (*on_end)(void*),
                   xtc_task_t** out) {
  return spawn_task(loop, {.fiber_function = fn, .argument = arg, .on_end = on_end}, out);
}

int xtc_task_spawn(xtc_loop_t* loop, xtc_task_fn step, void* user, xtc_task_t** out) {
  return xtc_task_spawn_with(loop, step, user, nullptr, out);
}

int xtc_task_spawn_with(xtc_loop_t* loop, xtc_task_fn step, void* user, void (*on_end)(void*),
                        xtc_task_t** out) {
  return spawn_task(loop, {.step_function = step, .argument = user, .on_end = on_end}, out);
}

[[gnu::flatten]] int xtc_task_release(xtc_task_t* task) {
  return request<release>(handle_from(task), TaskSlot::released);
}

int xtc_task_done(xtc_task_t* task) { return has_flag(task, TaskSlot::ended); }

xtc_task_t* xtc_task_current(void) {
  const Task* task = current_task();
  return task == nullptr ? nullptr : to_opaque<xtc_task_t>(TaskPool::handle_of(*task));
}

int xtc_defer(void (*fn)(void*), void* arg) {
  Task* task = current_task();
  if (task == nullptr || fn == nullptr) return XTC_E_INVAL;
  auto* deferred = new_block<Deferred>(task->deferred, fn, arg);
  if (deferred == nullptr) return XTC_E_NOMEM;
  task->deferred = deferred;
  return XTC_OK;
}
