// Task groups.
//
// A child is an ordinary task that is queued right behind its parent, so a tree runs depth first on
// a handful of stacks. On an executor it also stands in its loop's StealQueue. A thief makes a task
// of its own for it; the first task then finds the child gone, and ends at once.
#include <xtc_sync.h>

#include <xtc/error.hpp>

#include <cstring>
#include <exception>

#include "core/base/lifetime.hpp"
#include "core/scheduler/remote/routing.hpp"
#include "core/scheduler/tasks/lifecycle.hpp"
#include "core/scheduler/wait/children.hpp"
#include "core/scheduler/wait/park.hpp"
#include "core/scheduler/wait/queue.hpp"
#include "core/scheduler/wait/selection.hpp"
#include "core/scheduler/wait/thread_parker.hpp"
#include "core/sync/storage.hpp"

namespace xtc::core {
namespace {

constexpr std::size_t largest_copy = 1024;

struct Group;

struct Member : List<Member>::Node {
  std::atomic<Handle> task;  // the one that is to run it
};

struct alignas(std::max_align_t) Child : Member, Stealable {
  Group* group;
  void (*function)(void*);
  xtc_task_fn step;
  void* argument;
  void (*on_end)(void*);
  std::atomic<const Task*> claimed_by{nullptr};
  std::atomic<unsigned> tasks{1};  // that point to it
  std::uint16_t bytes;
  bool is_stealable = false;
};

struct Group {
  // With the guard held.
  void request_of_all(RequestSlot::Flag flag) const {
    for (const Member* child = children.first(); child != nullptr; child = children.after(*child))
      request(child->task, flag);
  }

  // What a wait gives once no child is left. The group can then be used again.
  int result() {
    is_cancelled.store(false, std::memory_order_relaxed);
    return has_failure ? XTC_E_INTERNAL : XTC_OK;
  }

  void cancel() {
    const SourceGuard held(guard);
    if (!is_cancelled.exchange(true)) request_of_all(RequestSlot::cancelled);
  }

  // In a handler. The first exception is kept, and cancels the others.
  void fail() {
    {
      const SourceGuard held(guard);
      if (has_failure) return;
      has_failure = true;
      new (failure) std::exception_ptr(std::current_exception());
    }
    cancel();
  }

  std::exception_ptr take_failure() {
    const SourceGuard held(guard);
    if (!std::exchange(has_failure, false)) return nullptr;
    auto* kept = std::launder(reinterpret_cast<std::exception_ptr*>(failure));
    const std::exception_ptr taken = *kept;
    std::destroy_at(kept);
    return taken;
  }

  BiasedLock guard;
  List<Wait> waits;
  List<Member> children;
  Loop* home;  // null if it spawns on `executor`
  Coordinator* executor;
  Inbox* root;
  alignas(std::exception_ptr) std::byte failure[sizeof(std::exception_ptr)];
  std::atomic<unsigned> is_cancelled;  // word-sized, for RISC-V
  bool has_failure;
};

// Whether the running task is the one to run the child, which nobody can steal from then on.
[[gnu::always_inline]] inline bool claim(Child& child) {
  if (!child.is_stealable) return true;
  Loop& loop = *current_loop();
  if (child.claimed_by.load(std::memory_order_relaxed) == loop.current) return true;
  const SourceGuard held(loop.stealable->lock);
  if (child.task.load(std::memory_order_relaxed) != TaskPool::handle_of(*loop.current))
    return false;
  loop.stealable->remove(child);
  child.claimed_by.store(loop.current, std::memory_order_relaxed);
  return true;
}

template <class Body>
[[gnu::always_inline]] inline void run_contained(Child& child, Body body) {
  try {
    body();
  } catch (const Cancelled&) {
  } catch (...) {
    child.group->fail();
  }
}

std::intptr_t run_child(void* argument) {
  Child& child = *static_cast<Child*>(argument);
  // A cancel may have gone to the task that it was stolen from.
  if (claim(child) && !child.group->is_cancelled)
    run_contained(child, [&] { child.function(child.argument); });
  return 0;
}

int step_child(xtc_task_t* self, void* argument) {
  Child& child = *static_cast<Child*>(argument);
  const bool is_first =
      child.is_stealable && child.claimed_by.load(std::memory_order_relaxed) != current_task();
  if (!claim(child) || (is_first && child.group->is_cancelled)) return XTC_TASK_DONE;
  int verdict = XTC_TASK_DONE;
  run_contained(child, [&] { verdict = child.step(self, child.argument); });
  return verdict;
}

// The group may be gone as soon as its guard is free.
[[gnu::always_inline]] inline void leave(Group& group, Child& child) {
  Loop& loop = *current_loop();
  WakeList wakes;
  const SourceGuard held(group.guard);
  group.children.remove(static_cast<Member&>(child));
  if (!group.children.empty()) return;
  while (Wait* wait = WaitQueue(group.waits).claim_first()) {
    Task* parent = wait->waiter->loop() == &loop ? wait->waiter->task() : nullptr;
    if (parent != nullptr && parent->state == Task::State::parked) loop.queue_next(*parent);
    wakes.add(*wait, group.result());
  }
}

[[gnu::flatten]] void end_child(void* argument) {
  Child& child = *static_cast<Child*>(argument);
  if (claim(child)) {
    if (child.on_end != nullptr)
      call_contained("a task's on_end", [&] { child.on_end(child.argument); });
    leave(*child.group, child);
  }
  if (child.tasks.load(std::memory_order_acquire) == 1 || child.tasks.fetch_sub(1) == 1) {
    BlockCache::release(current_blocks(), &child, child.bytes);
  }
}

[[gnu::always_inline]] inline SpawnArgs args_for(Child& child) {
  const bool is_fiber = child.function != nullptr;
  return {.fiber_function = is_fiber ? run_child : nullptr,
          .step_function = is_fiber ? nullptr : step_child,
          .argument = &child,
          .on_end = end_child};
}

bool move_child(Stealable& work, Loop& thief) {
  auto& child = static_cast<Child&>(work);
  Handle task{};
  if (spawn_as_owner(thief, args_for(child), task) != XTC_OK) return false;
  ++child.tasks;
  child.task = task;  // before the child looks at is_cancelled
  return true;
}

[[gnu::noinline]] void offer(Loop& loop, Child& child) {
  child.move_to = move_child;
  bool was_empty = false;
  {
    const SourceGuard held(loop.stealable->lock);
    was_empty = loop.stealable->items.empty();
    loop.stealable->add(child);
  }
  // Then a loop that is about to rest either sees this child, or is seen to rest.
  if (was_empty) loop.stealable->size.fetch_add(0);
  loop.coordinator()->offer_work();
}

[[gnu::noinline]] int spawn_elsewhere(Group& group, Child& child, Handle& task) {
  const SpawnArgs args = args_for(child);
  if (group.executor != nullptr) return group.executor->spawn(args, task);
  return group.home != nullptr ? spawn_from_outside(*group.home, args, task) : XTC_E_INVAL;
}

[[gnu::always_inline]] inline int start(Group& group, Child& child) {
  Loop* const loop = current_loop();
  const bool is_local = loop != nullptr && loop->inbox().root == group.root;
  child.is_stealable = is_local && loop->stealable != nullptr;
  {
    const SourceGuard held(group.guard);  // or the child could end before it is in the list
    Handle handle{};
    if (is_local) [[likely]] {
      Task* task = nullptr;
      if (const int status = create_task(*loop, args_for(child), task, handle); status != XTC_OK)
        return status;
      loop->queue_next(*task);
    } else if (const int status = spawn_elsewhere(group, child, handle); status != XTC_OK) {
      return status;
    }
    child.task.store(handle, std::memory_order_relaxed);
    group.children.push(static_cast<Member&>(child));
    if (group.is_cancelled.load(std::memory_order_relaxed)) [[unlikely]] {
      request(handle, RequestSlot::cancelled);
    }
  }
  if (child.is_stealable) offer(*loop, child);
  return XTC_OK;
}

// With a size, the argument is a copy of that many bytes.
[[gnu::always_inline]] inline int spawn_child(xtc_group_t* opaque, void (*function)(void*),
                                              xtc_task_fn step, const void* argument,
                                              std::size_t size, void (*on_end)(void*)) {
  if (opaque == nullptr || (function == nullptr && step == nullptr)) return XTC_E_INVAL;
  const std::size_t bytes = sizeof(Child) + size;
  void* memory = BlockCache::allocate(current_blocks(), bytes);
  if (memory == nullptr) return XTC_E_NOMEM;
  auto* child = new (memory) Child;
  child->group = object_in<Group>(opaque);
  child->function = function;
  child->step = step;
  child->argument = size != 0 ? std::memcpy(reinterpret_cast<std::byte*>(child + 1), argument, size)
                              : const_cast<void*>(argument);
  child->on_end = on_end;
  child->bytes = static_cast<std::uint16_t>(bytes);
  const int status = start(*child->group, *child);
  if (status != XTC_OK) BlockCache::release(current_blocks(), memory, bytes);
  return status;
}

class GroupWait final : public QueuedWait<GroupWait> {
 public:
  // It pays only if it is over at once: a parent that gave way would leave its place in the tree.
  static constexpr unsigned cost = 0;

  explicit GroupWait(Group* group) : group_(*group) {}

  [[gnu::always_inline]] int attempt(bool /*will_wait*/) override {
    const SourceGuard held(group_.guard);
    if (!is_ready()) return is_own_child() ? XTC_E_DEADLK : pending;
    if (Loop* loop = waiter->loop()) loop->turns.spend(Turns::wait_in_memory);
    return group_.result();
  }

  BiasedLock& lock() const { return group_.guard; }
  List<Wait>& waits() const { return group_.waits; }
  bool is_ready() const { return group_.children.empty(); }
  void describe() {
    const Loop* loop = waiter->loop();
    waiter->describe(WaitKind::group, reinterpret_cast<std::uintptr_t>(&group_),
                     loop == nullptr || loop->inbox().root != group_.root);
    if (waiter->thread() != nullptr) waiter->thread()->depend_on(*group_.root);
  }

 private:
  bool is_own_child() const {
    const Task* self = current_task();
    return self != nullptr && self->on_end == end_child &&
           static_cast<Child*>(self->argument)->group == &group_;
  }

  Group& group_;
};

[[gnu::noinline]] void cancel_and_wait(Group& group) {
  for (int deadlocks = 0; deadlocks < most_deadlocks; ++deadlocks) {
    group.cancel();
    {
      const SourceGuard held(group.guard);
      for (const Member* child = group.children.first(); child != nullptr;
           child = group.children.after(*child))
        hasten(child->task);
    }
    GroupWait wait(&group);
    const int status = wait_for_children(wait, *group.root);
    if (status == XTC_OK || status == XTC_E_INTERNAL) return;
    const SourceGuard held(group.guard);
    group.request_of_all(RequestSlot::deadlocked);
  }
  die("deadlock: a task group is being destroyed, and its children cannot end before that is over");
}

int init(xtc_group_t* opaque, Loop* home, Coordinator* executor) {
  if (opaque == nullptr) return XTC_E_INVAL;
  auto* group = new (object_in<Group>(opaque)) Group{};
  group->home = home;
  group->executor = executor;
  if (executor != nullptr) group->root = &executor->inbox();
  if (home != nullptr) group->root = home->inbox().root;
  // Few groups live long enough to earn the favour. It pays unless children are stolen often.
  Loop* const here = current_loop();
  if (here != nullptr && here == home &&
      (here->stealable == nullptr || here->stealable->lock.favours(here)))
    group->guard.favour(here);
  return XTC_OK;
}

}  // namespace

}  // namespace xtc::core

using namespace xtc::core;

int xtc_group_init(xtc_group_t* group, xtc_loop_t* loop) {
  Loop* home = loop != nullptr ? &loop_from(loop) : current_loop();
  return home != nullptr ? init(group, home, nullptr) : XTC_E_INVAL;
}

int xtc_group_init_exec(xtc_group_t* group, xtc_exec_t* exec) {
  xtc_loop_t* any_loop = xtc_exec_loop(exec, 0);
  return any_loop != nullptr ? init(group, nullptr, loop_from(any_loop).coordinator())
                             : XTC_E_INVAL;
}

int xtc_group_spawn(xtc_group_t* group, void (*fn)(void*), void* arg, void (*on_end)(void*)) {
  return spawn_child(group, fn, nullptr, arg, 0, on_end);
}

[[gnu::flatten]] int xtc_group_spawn_copy(xtc_group_t* group, void (*fn)(void*), const void* data,
                                          size_t size) {
  if (size > largest_copy) return XTC_E_RANGE;
  return data != nullptr ? spawn_child(group, fn, nullptr, data, size, nullptr) : XTC_E_INVAL;
}

int xtc_group_spawn_step(xtc_group_t* group, xtc_task_fn step, void* user, void (*on_end)(void*)) {
  return spawn_child(group, nullptr, step, user, 0, on_end);
}

[[gnu::flatten]] int xtc_group_wait(xtc_group_t* group, int64_t timeout) {
  return group != nullptr ? wait_inline<GroupWait>(timeout, object_in<Group>(group)) : XTC_E_INVAL;
}

xtc_case_t xtc_on_group(xtc_group_t* group) {
  return group != nullptr ? make_case<GroupWait>(object_in<Group>(group)) : xtc_case_t{};
}

int xtc_group_cancel(xtc_group_t* group) {
  if (group == nullptr) return XTC_E_INVAL;
  object_in<Group>(group)->cancel();
  return XTC_OK;
}

void xtc_group_rethrow(xtc_group_t* group) {
  if (group == nullptr) return;
  if (const std::exception_ptr failure = object_in<Group>(group)->take_failure())
    std::rethrow_exception(failure);
}

int xtc_group_fini(xtc_group_t* group) {
  auto* self = object_in<Group>(group);
  if (self == nullptr) return XTC_E_INVAL;
  if (is_exiting_midway || self->root->is_inherited) return XTC_OK;
  bool is_over = false;
  {
    const SourceGuard held(self->guard);
    is_over = self->children.empty();
    if (is_over && self->waits.empty() && !self->has_failure) return XTC_OK;
    if (WaitQueue(self->waits).has_claimable()) return XTC_E_INVAL;
  }
  if (!is_over) cancel_and_wait(*self);
  call_contained("a task group that nobody waited for", [&] { xtc_group_rethrow(group); });
  return vacate(self->guard, self->waits) ? XTC_OK : XTC_E_INVAL;
}
