// How a group's children come to run.
//
// Children that are spawned in a row form a batch, which has one task. It is queued right behind
// their parent, so a tree runs depth first on a handful of stacks. The first child leads the batch;
// the others follow, and each holds the reservations for a task and a stack of its own.
//
// When a batch starts, its followers become a new batch, in case the leader waits. Most children
// never do, and their fiber then goes on with one follower after another. On an executor, a batch
// that has not started stands in its loop's StealQueue too.
#include <xtc/error.hpp>

#include <algorithm>
#include <cstring>
#include <string_view>

#include "core/base/copy.hpp"
#include "core/scheduler/cycle.hpp"
#include "core/scheduler/fibers/switching.hpp"
#include "core/scheduler/tasks/lifecycle.hpp"
#include "core/sync/group.hpp"
#include "core/sync/storage.hpp"

namespace xtc::core {

// A block: room for the batch that it may come to lead, then these, then its copy of the argument
// or its SavedOptions.
struct alignas(std::max_align_t) Child {
  enum class Kind : std::uint8_t { fiber, fiber_with_copy, step };

  bool may_follow() const { return kind != Kind::step && !has_options; }

  union {
    void (*function)(void*);
    xtc_task_fn step;
  };
  void* argument;
  void (*on_end)(void*);
  Child* next;  // among the followers
  std::uint16_t bytes;
  Kind kind;
  bool has_options;
};

// Until it has started, the group's guard protects its followers.
struct alignas(std::max_align_t) Batch : Member, Stealable {
  Group* group;
  Loop* loop;  // null if it came from outside, and so cannot be stolen
  const Task* runner;
  StackPool* stacks;  // where followers have reserved theirs; null if it can have none
  Child* followers;
  Child* running;  // the leader, and then each follower that its fiber takes on
  unsigned follower_count;
  bool has_started;
  bool is_stolen;  // under the StealQueue's lock
};

namespace {

constexpr std::size_t largest_copy = 1024;
// A thief takes whole batches.
constexpr unsigned most_followers = 31;

struct SavedOptions {
  std::size_t stack_size;
  decltype(Extras::name) name;
};

// Most blocks have one size, which is quicker to allocate and free.
constexpr std::size_t block_size(std::size_t extra_bytes) {
  return sizeof(Batch) + sizeof(Child) + std::max(extra_bytes, largest_small_copy);
}
void* block_of(Child& child) { return reinterpret_cast<std::byte*>(&child) - sizeof(Batch); }
Child& child_in(void* block) {
  return *reinterpret_cast<Child*>(static_cast<std::byte*>(block) + sizeof(Batch));
}
void* extra_bytes_of(Child& child) { return reinterpret_cast<std::byte*>(&child) + sizeof child; }

void free_child(Loop& loop, Child& child) {
  if (child.bytes == block_size(0)) [[likely]] {
    return BlockCache::release(&loop.pools.blocks, block_of(child), block_size(0));
  }
  BlockCache::release(&loop.pools.blocks, block_of(child), child.bytes);
}

[[gnu::always_inline]] inline Batch& make_batch(Group& group, Child& leader, Loop* loop) {
  auto* batch = new (block_of(leader)) Batch;
  batch->group = &group;
  batch->loop = loop;
  batch->stacks = nullptr;
  batch->followers = nullptr;
  batch->running = &leader;
  batch->follower_count = 0;
  batch->has_started = batch->is_stolen = false;
  return *batch;
}

[[gnu::always_inline]] inline bool reserve_follower(Loop& loop, StackPool& stacks) {
  if (!loop.pools.storage.reserve_fiber(stacks)) return false;
  loop.counts.add(true, 1);
  return true;
}

[[gnu::always_inline]] inline void release_followers(Loop& loop, StackPool& stacks,
                                                     unsigned count) {
  for (; count != 0; --count) {
    loop.pools.storage.end_reservation(stacks);
    loop.counts.add(true, -1);
  }
}

std::intptr_t run_batch(void* argument);
int step_batch(xtc_task_t* self, void* argument);
void end_batch(void* argument);
Stealable* move_batch(Stealable& work, Loop& thief);

[[gnu::always_inline]] inline SpawnArgs args_for(Batch& batch, bool is_fiber) {
  return {.fiber_function = is_fiber ? run_batch : nullptr,
          .step_function = is_fiber ? nullptr : step_batch,
          .argument = &batch,
          .on_end = end_batch};
}

// Calls spawn(args) for the batch's task.
template <class Spawn>
[[gnu::always_inline]] inline int with_args(Batch& batch, Spawn spawn) {
  Child& leader = *batch.running;
  const SpawnArgs args = args_for(batch, leader.kind != Child::Kind::step);
  if (!leader.has_options) [[likely]] {
    return spawn(args);
  }
  const auto& saved = *static_cast<const SavedOptions*>(extra_bytes_of(leader));
  const xtc_spawn_opts_t options{saved.name[0] != '\0' ? saved.name : nullptr, saved.stack_size};
  return with_options(&options, args, spawn);
}

// The caller queues the task.
[[gnu::always_inline]] inline int create_runner(Loop& loop, Batch& batch, Task*& task) {
  const int status = with_args(batch, [&](const SpawnArgs& args) __attribute__((always_inline)) {
    return create_task(loop, args, task, batch.task);
  });
  if (status != XTC_OK) return status;
  batch.runner = task;
  if (batch.running->may_follow() && !substrate_owns_stacks) batch.stacks = task->reservation;
  return XTC_OK;
}

// With the guard held, once the batch's task is queued.
[[gnu::always_inline]] inline void enrol(Group& group, Batch& batch) {
  group.members.push(static_cast<Member&>(batch));
  if (batch.stacks != nullptr) group.open = &batch;
  if (group.is_cancelled.load(std::memory_order_relaxed)) [[unlikely]] {
    request(batch.task, RequestSlot::cancelled);
  }
}

// Without the guard, which a thief takes second.
[[gnu::always_inline]] inline void offer(Loop& loop, Batch& batch) {
  if (loop.stealable == nullptr) return;
  batch.move_to = move_batch;
  bool was_empty = false;
  {
    const SourceGuard held(loop.stealable->lock);
    was_empty = loop.stealable->items.empty();
    loop.stealable->add(batch);
  }
  // Then a loop that is about to rest either sees this batch, or is seen to rest.
  if (was_empty) loop.stealable->size.fetch_add(0);
  loop.coordinator()->offer_work();
}

// The thief gets a copy. The first task finds its batch stolen, and ends at once.
Stealable* move_batch(Stealable& work, Loop& thief) {
  auto& from = static_cast<Batch&>(work);
  Group& group = *from.group;
  const std::size_t bytes = from.running->bytes;
  void* block = BlockCache::allocate(&thief.pools.blocks, bytes);
  if (block == nullptr) return nullptr;
  Child& leader = child_in(block);
  std::memcpy(static_cast<void*>(&leader), from.running, bytes - sizeof(Batch));
  if (leader.kind == Child::Kind::fiber_with_copy) leader.argument = extra_bytes_of(leader);
  Batch& to = make_batch(group, leader, &thief);
  to.move_to = move_batch;

  const SourceGuard held(group.guard);
  Task* task = nullptr;
  if (create_runner(thief, to, task) != XTC_OK) {
    free_child(thief, leader);
    return nullptr;
  }
  thief.ready.push(*task);
  while (to.follower_count < from.follower_count && !is_at_fiber_limit(thief) &&
         reserve_follower(thief, *to.stacks)) {
    ++to.follower_count;
  }
  if (to.follower_count < from.follower_count) {
    to.is_stolen = true;  // so that its task only gives back what it has reserved
    return nullptr;
  }
  to.followers = from.followers;
  from.is_stolen = true;
  group.members.remove(static_cast<Member&>(from));
  if (group.open == &from) group.open = nullptr;
  enrol(group, to);
  return &to;
}

// Null if it had none.
[[gnu::always_inline]] inline Batch* pass_followers_on(Loop& loop, Batch& batch) {
  Group& group = *batch.group;
  const SourceGuard held(group.guard);
  if (group.open == &batch) group.open = nullptr;
  if (batch.followers == nullptr) return nullptr;
  Batch& rest = make_batch(group, *batch.followers, &loop);
  rest.stacks = batch.stacks;
  rest.followers = batch.followers->next;
  rest.follower_count = batch.follower_count - 1;
  Task& task = loop.pools.storage.create_reserved(args_for(rest, true), *rest.stacks, loop.inbox(),
                                                  rest.task);
  rest.runner = &task;
  loop.queue_next(task);
  enrol(group, rest);
  if (loop.is_closing()) cancel(&loop, task);
  return &rest;
}

[[gnu::noinline, gnu::flatten]] void start(Loop& loop, Batch& batch) {
  batch.has_started = true;
  if (batch.loop != nullptr && loop.stealable != nullptr) {
    const SourceGuard held(loop.stealable->lock);
    if (!batch.is_stolen) loop.stealable->remove(batch);
  }
  if (batch.stacks == nullptr) return;
  if (batch.is_stolen) return release_followers(loop, *batch.stacks, batch.follower_count);
  if (Batch* rest = pass_followers_on(loop, batch)) offer(loop, *rest);
}

// Whether the running task is the one to run the batch, which nobody can steal from then on.
[[gnu::always_inline]] inline bool claim(Loop& loop, Batch& batch) {
  if (!batch.has_started) start(loop, batch);
  return !batch.is_stolen;
}

template <class Body>
[[gnu::always_inline]] inline void run_contained(Batch& batch, Body body) {
  try {
    body();
  } catch (const Cancelled&) {
  } catch (...) {
    batch.group->fail();
  }
}

[[gnu::always_inline]] inline void call_on_end(Child& child) {
  if (const auto on_end = std::exchange(child.on_end, nullptr))
    call_contained("a task's on_end", [&] { on_end(child.argument); });
}

// Once the running child has ended: lets the fiber be a follower of the batch that is next in line,
// with a new handle. That spares the follower a task.
[[gnu::always_inline]] inline bool take_follower(Loop& loop, Task& self, RequestSlot& slot,
                                                 Batch& batch) {
  Group& group = *batch.group;
  return group.guard.with_lock(
      &loop, [&loop, &self, &slot, &batch]() __attribute__((always_inline)) {
        Batch* const next = batch.group->open;
        if (next == nullptr) [[unlikely]]
          return false;
        if (next->runner != self.next_ready || next->stacks != batch.stacks) [[unlikely]]
          return false;
        Child* const follower = next->followers;
        if (follower == nullptr) [[unlikely]]
          return false;
        if (batch.group->is_cancelled.load(std::memory_order_relaxed)) [[unlikely]]
          return false;
        if (!TaskPool::renew(self, slot, batch.task)) [[unlikely]]
          return false;
        batch.running = follower;
        next->followers = follower->next;
        --next->follower_count;
        release_followers(loop, *batch.stacks, 1);
        return true;
      });
}

[[gnu::flatten]] std::intptr_t run_batch(void* argument) {
  Batch& batch = *static_cast<Batch*>(argument);
  Loop& loop = *current_loop();
  Task& self = *loop.current;
  RequestSlot& slot = TaskPool::slot_of(self);
  // A cancel from another thread may still be on its way.
  if (!claim(loop, batch) || batch.group->is_cancelled) return 0;
  for (;; reset_thread_state(loop)) {
    Child& child = *batch.running;
    run_contained(batch, [&] { child.function(child.argument); });
    if (child.on_end != nullptr && self.is_as_new()) {
      self.is_cleaning_up = true;
      call_on_end(child);
      self.is_cleaning_up = false;
    }
    // Each child counts as a turn, so that the rest of the loop waits no longer than for tasks.
    loop.ready.repeat_turn();
    if (!self.is_as_new() || !may_switch(loop) || !loop.turns.may_stay_ahead(loop.ready.size()) ||
        !take_follower(loop, self, slot, batch)) {
      return 0;
    }
    if (block_of(child) != &batch) free_child(loop, child);
  }
}

int step_batch(xtc_task_t* self, void* argument) {
  Batch& batch = *static_cast<Batch*>(argument);
  const bool is_first = !batch.has_started;
  if (!claim(*current_loop(), batch) || (is_first && batch.group->is_cancelled))
    return XTC_TASK_DONE;
  int verdict = XTC_TASK_DONE;
  run_contained(batch, [&] { verdict = batch.running->step(self, batch.running->argument); });
  return verdict;
}

// The group may be gone as soon as its guard is free.
[[gnu::always_inline]] inline void leave(Loop& loop, Group& group, Member& member) {
  WakeList wakes;
  const SourceGuard held(group.guard);
  group.members.remove(member);
  if (!group.members.empty()) return;
  while (Wait* wait = WaitQueue(group.waits).claim_first()) {
    Task* parent = wait->waiter->loop() == &loop ? wait->waiter->task() : nullptr;
    if (parent != nullptr && parent->state == Task::State::parked) loop.queue_next(*parent);
    wakes.add(*wait, group.result());
  }
}

[[gnu::flatten]] void end_batch(void* argument) {
  Batch& batch = *static_cast<Batch*>(argument);
  Loop& loop = *current_loop();
  if (claim(loop, batch)) {
    call_on_end(*batch.running);
    leave(loop, *batch.group, batch);
  }
  if (block_of(*batch.running) != &batch) free_child(loop, *batch.running);
  free_child(loop, child_in(&batch));
}

[[gnu::noinline]] int lead_from_outside(Group& group, Child& child) {
  Batch& batch = make_batch(group, child, nullptr);
  const SourceGuard held(group.guard);  // or the batch could end before it is a member
  const int status = with_args(batch, [&](const SpawnArgs& args) {
    if (group.executor != nullptr) return group.executor->spawn(args, batch.task);
    return group.home != nullptr ? spawn_from_outside(*group.home, args, batch.task) : XTC_E_INVAL;
  });
  if (status == XTC_OK) enrol(group, batch);
  return status;
}

[[gnu::always_inline]] inline int lead_here(Loop& loop, Group& group, Child& child) {
  Batch& batch = make_batch(group, child, &loop);
  Task* task = nullptr;
  if (const int status = create_runner(loop, batch, task); status != XTC_OK) return status;
  loop.queue_next(*task);
  {
    const SourceGuard held(group.guard);
    enrol(group, batch);
  }
  offer(loop, batch);
  return XTC_OK;
}

[[gnu::always_inline]] inline int lead(Group& group, Child& child) {
  Loop* const loop = current_loop();
  const bool is_local = loop != nullptr && loop->inbox().root == group.root;
  const int status = is_local ? lead_here(*loop, group, child) : lead_from_outside(group, child);
  if (status != XTC_OK) BlockCache::release(current_blocks(), block_of(child), child.bytes);
  return status;
}

// With the guard held. False if the child has to lead a batch of its own, which is also where the
// pools grow and a spawn is refused.
[[gnu::always_inline]] inline bool follow(Loop& loop, Group& group, Child& child) {
  Batch* const batch = group.open;
  if (batch == nullptr || batch->loop != &loop) [[unlikely]] {
    return false;
  }
  StackPool& stacks = *batch->stacks;
  if (batch->follower_count == most_followers || loop.is_closing() ||
      stacks.stack_size() != stack_size_setting.load(std::memory_order_relaxed) ||
      is_at_fiber_limit(loop) || stacks.is_full() || loop.pools.storage.tasks().is_full())
      [[unlikely]] {
    return false;
  }
  reserve_follower(loop, stacks);
  child.next = std::exchange(batch->followers, &child);
  ++batch->follower_count;
  return true;
}

[[gnu::noinline, gnu::flatten]] int add_in_general(Group& group, Child& child) {
  Loop* const loop = current_loop();
  // A favoured loop has tried already.
  if (loop != nullptr && !group.guard.favours(loop) && child.may_follow()) {
    const SourceGuard held(group.guard);
    if (follow(*loop, group, child)) return XTC_OK;
  }
  return lead(group, child);
}

[[gnu::always_inline]] inline int add(Loop* loop, Group& group, Child& child, bool may_follow) {
  const auto join_open_batch = [&]() __attribute__((always_inline)) {
    return follow(*loop, group, child);
  };
  if (may_follow && group.guard.if_favoured(loop, join_open_batch)) [[likely]] {
    return XTC_OK;
  }
  return add_in_general(group, child);
}

// Null if memory has run out. The caller fills in its function.
[[gnu::always_inline]] inline Child* new_child(Child::Kind kind, void* argument,
                                               void (*on_end)(void*), std::size_t extra_bytes) {
  const std::size_t bytes = block_size(extra_bytes);
  void* block = BlockCache::allocate(current_blocks(), bytes);
  if (block == nullptr) return nullptr;
  auto* child = new (&child_in(block)) Child;
  child->argument = argument;
  child->on_end = on_end;
  child->bytes = static_cast<std::uint16_t>(bytes);
  child->kind = kind;
  child->has_options = false;
  return child;
}

int spawn_child(xtc_group_t* opaque, void (*function)(void*), xtc_task_fn step, void* argument,
                void (*on_end)(void*), const xtc_spawn_opts_t* options) {
  if (opaque == nullptr || (function == nullptr && step == nullptr)) return XTC_E_INVAL;
  Child* child = new_child(step != nullptr ? Child::Kind::step : Child::Kind::fiber, argument,
                           on_end, options != nullptr ? sizeof(SavedOptions) : 0);
  if (child == nullptr) return XTC_E_NOMEM;
  if (step != nullptr) {
    child->step = step;
  } else {
    child->function = function;
  }
  if (options != nullptr) {
    auto* saved = new (extra_bytes_of(*child)) SavedOptions{options->stack_size, {}};
    if (options->name != nullptr)
      std::string_view(options->name).copy(saved->name, sizeof saved->name - 1);
    child->has_options = true;
  }
  return add(current_loop(), *object_in<Group>(opaque), *child, child->may_follow());
}

template <bool is_small>
[[gnu::always_inline]] inline int spawn_copy(Group& group, void (*function)(void*),
                                             const void* data, std::size_t size) {
  Loop* const loop = current_loop();
  Child* child = new_child(Child::Kind::fiber_with_copy, nullptr, nullptr, is_small ? 0 : size);
  if (child == nullptr) return XTC_E_NOMEM;
  child->function = function;
  child->argument = extra_bytes_of(*child);
  if constexpr (is_small) {
    copy_small(child->argument, data, size);
  } else {
    std::memcpy(child->argument, data, size);
  }
  return add(loop, group, *child, true);
}

[[gnu::noinline]] int spawn_large_copy(Group& group, void (*function)(void*), const void* data,
                                       std::size_t size) {
  return size > largest_copy ? XTC_E_RANGE : spawn_copy<false>(group, function, data, size);
}

}  // namespace

const Group* group_of(const Task& task) {
  return task.on_end == end_batch ? static_cast<const Batch*>(task.argument)->group : nullptr;
}

}  // namespace xtc::core

using namespace xtc::core;

[[gnu::flatten]] int xtc_group_spawn(xtc_group_t* group, void (*fn)(void*), void* arg,
                                     void (*on_end)(void*)) {
  return spawn_child(group, fn, nullptr, arg, on_end, nullptr);
}

int xtc_group_spawn_opts(xtc_group_t* group, void (*fn)(void*), void* arg, void (*on_end)(void*),
                         const xtc_spawn_opts_t* opts) {
  return spawn_child(group, fn, nullptr, arg, on_end, opts);
}

int xtc_group_spawn_step(xtc_group_t* group, xtc_task_fn step, void* user, void (*on_end)(void*)) {
  return spawn_child(group, nullptr, step, user, on_end, nullptr);
}

int xtc_group_spawn_step_opts(xtc_group_t* group, xtc_task_fn step, void* user,
                              void (*on_end)(void*), const xtc_spawn_opts_t* opts) {
  return spawn_child(group, nullptr, step, user, on_end, opts);
}

[[gnu::flatten]] int xtc_group_spawn_copy(xtc_group_t* group, void (*fn)(void*), const void* data,
                                          size_t size) {
  if (group == nullptr || fn == nullptr || data == nullptr) [[unlikely]] {
    return XTC_E_INVAL;
  }
  if (!is_small_copy(size)) [[unlikely]] {
    return spawn_large_copy(*object_in<Group>(group), fn, data, size);
  }
  return spawn_copy<true>(*object_in<Group>(group), fn, data, size);
}
