// How a group's children come to run.
//
// Children that are spawned in a row form a batch, which has one task. It joins the loop's Lead,
// so a tree runs depth first on a handful of stacks. The first child leads the batch;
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

// Until it has started, the lock of its loop's StealQueue, if there is one, guards its followers.
struct alignas(std::max_align_t) Batch : Member, Stealable {
  Group* group;
  StackPool* stacks;  // where followers have reserved theirs; null if it can have none
  Child* followers;
  Child* running;  // the leader, and then each follower that its fiber takes on
  Handle beneath;  // see Lead
  unsigned follower_count;
  unsigned followers_stolen;  // whose reservations here are still to be released
  bool has_started;
  bool is_offered;  // to thieves
};

namespace {

constexpr std::size_t largest_copy = 1024;
// Sharing a batch walks through it, with a lock held.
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

[[gnu::always_inline]] inline Batch& make_batch(Group& group, Child& leader) {
  auto* batch = new (block_of(leader)) Batch;
  batch->group = &group;
  batch->stacks = nullptr;
  batch->followers = nullptr;
  batch->running = &leader;
  batch->beneath = Lead::none;
  batch->follower_count = batch->followers_stolen = 0;
  batch->has_started = batch->is_offered = false;
  return *batch;
}

[[gnu::always_inline]] inline bool reserve_follower(Loop& loop, StackPool& stacks) {
  if (is_at_fiber_limit(loop) || !loop.pools.storage.reserve_fiber(stacks)) return false;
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
Stealable* share_batch(Stealable& work, Loop& thief);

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
  Handle handle{};
  const int status = with_args(batch, [&](const SpawnArgs& args) __attribute__((always_inline)) {
    return create_task(loop, args, task, handle);
  });
  if (status != XTC_OK) return status;
  batch.task.store(handle, std::memory_order_relaxed);
  if (batch.running->may_follow() && !substrate_owns_stacks) batch.stacks = task->reservation;
  return XTC_OK;
}

// With the guard held, once the batch's task is queued.
[[gnu::always_inline]] inline void enrol(Group& group, Batch& batch) {
  group.members.push(static_cast<Member&>(batch));
  if (group.is_cancelled.load(std::memory_order_relaxed)) [[unlikely]] {
    request(batch.task, RequestSlot::cancelled);
  }
}

void make_stealable(Batch& batch) {
  batch.share_with = share_batch;
  batch.is_offered = true;
}

// Without the guard, which a thief takes second.
[[gnu::always_inline]] inline void offer(Loop& loop, Batch& batch) {
  if (loop.stealable == nullptr) return;
  make_stealable(batch);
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

[[gnu::always_inline]] inline void queue(Loop& loop, Batch& batch, Task& task) {
  batch.beneath = loop.queue_in_lead(task, batch.task.load(std::memory_order_relaxed));
  {
    const SourceGuard held(batch.group->guard);
    enrol(*batch.group, batch);
  }
  offer(loop, batch);
}

// Null if there is no memory.
Batch* make_stolen_batch(Loop& thief, Group& group, Child& leader) {
  Batch& batch = make_batch(group, leader);
  Task* task = nullptr;
  if (create_runner(thief, batch, task) != XTC_OK) return nullptr;
  thief.ready.push(*task);
  make_stealable(batch);
  const SourceGuard held(group.guard);
  enrol(group, batch);
  return &batch;
}

Child& pop_follower(Batch& batch) {
  --batch.follower_count;
  return *std::exchange(batch.followers, batch.followers->next);
}

void push_follower(Batch& batch, Child& child) {
  ++batch.follower_count;
  child.next = std::exchange(batch.followers, &child);
}

Batch* steal_followers(Batch& from, Loop& thief) {
  Batch* const to = make_stolen_batch(thief, *from.group, *from.followers);
  if (to == nullptr) return nullptr;
  pop_follower(from);
  while (to->follower_count < from.follower_count && reserve_follower(thief, *to->stacks))
    push_follower(*to, pop_follower(from));
  from.followers_stolen += to->follower_count + 1;
  return to;
}

// The thief gets a copy. The first task finds its batch stolen, and ends at once.
Batch* steal_leader(Batch& from, Loop& thief) {
  const std::size_t bytes = from.running->bytes;
  void* block = BlockCache::allocate(&thief.pools.blocks, bytes);
  if (block == nullptr) return nullptr;
  Child& leader = child_in(block);
  std::memcpy(static_cast<void*>(&leader), from.running, bytes - sizeof(Batch));
  if (leader.kind == Child::Kind::fiber_with_copy) leader.argument = extra_bytes_of(leader);
  Batch* const to = make_stolen_batch(thief, *from.group, leader);
  if (to == nullptr) {
    free_child(thief, leader);
    return nullptr;
  }
  from.is_stolen = true;
  const SourceGuard held(from.group->guard);
  from.group->members.remove(static_cast<Member&>(from));
  return to;
}

Stealable* share_batch(Stealable& work, Loop& thief) {
  auto& batch = static_cast<Batch&>(work);
  return batch.followers != nullptr ? steal_followers(batch, thief) : steal_leader(batch, thief);
}

[[gnu::noinline, gnu::flatten]] void pass_followers_on(Loop& loop, Batch& batch) {
  Group& group = *batch.group;
  Batch& rest = make_batch(group, pop_follower(batch));
  rest.stacks = batch.stacks;
  rest.followers = batch.followers;
  rest.follower_count = batch.follower_count;
  Handle handle{};
  Task& task =
      loop.pools.storage.create_reserved(args_for(rest, true), *rest.stacks, loop.inbox(), handle);
  rest.task.store(handle, std::memory_order_relaxed);
  queue(loop, rest, task);
  if (loop.is_closing()) cancel(&loop, task);
}

[[gnu::noinline, gnu::flatten]] void withdraw_offer(Loop& loop, Batch& batch) {
  {
    const SourceGuard held(loop.stealable->lock);
    if (!batch.is_stolen) loop.stealable->remove(batch);
  }
  if (batch.stacks != nullptr) release_followers(loop, *batch.stacks, batch.followers_stolen);
}

// Whether the running task is the one to run the batch, which nobody can steal from then on.
[[gnu::always_inline]] inline bool claim(Loop& loop, Batch& batch) {
  if (!std::exchange(batch.has_started, true)) {
    loop.lead.bottom = batch.beneath;
    if (batch.is_offered) withdraw_offer(loop, batch);
    if (batch.followers != nullptr) pass_followers_on(loop, batch);
  }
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

// Gives change(batch) for the group's batch that is next in line, or false if there is none that
// can have followers.
template <class Change>
[[gnu::always_inline]] inline bool change_next_batch(Loop& loop, const Group& group,
                                                     Change change) {
  const Task& next = *loop.current->next_ready;
  if (next.on_end != end_batch || next.form != Form::new_fiber) [[unlikely]] {
    return false;
  }
  Batch& batch = *static_cast<Batch*>(next.argument);
  if (batch.group != &group || batch.stacks == nullptr) [[unlikely]] {
    return false;
  }
  if (loop.stealable == nullptr) return change(batch);
  const SourceGuard held(loop.stealable->lock);
  return !batch.is_stolen && change(batch);
}

// Once the running child has ended: makes a follower of the next batch the running one, under a new
// handle. That spares the follower a task.
[[gnu::always_inline]] inline bool take_follower(Loop& loop, RequestSlot& slot, Batch& batch) {
  Handle handle{};
  const auto take = [&](Batch& next) __attribute__((always_inline)) {
    if (next.followers == nullptr || next.stacks != batch.stacks ||
        !TaskPool::renew(*loop.current, slot, handle)) [[unlikely]] {
      return false;
    }
    batch.running = &pop_follower(next);
    // The lead may have gone behind the queue while this fiber waited.
    if (loop.lead.bottom == Lead::none) [[unlikely]] {
      loop.lead.bottom = next.beneath != Lead::none ? next.beneath : next.task.load();
    }
    return true;
  };
  if (!change_next_batch(loop, *batch.group, take)) return false;
  release_followers(loop, *batch.stacks, 1);
  // Another thread's cancel must find the new handle, or be found in `is_cancelled`. If it has to
  // take the guard's favour away first, that is the barrier.
  batch.task.store(handle, std::memory_order_relaxed);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  if (!batch.group->guard.favours(&loop)) batch.task.exchange(handle);
  return true;
}

[[gnu::flatten]] std::intptr_t run_batch(void* argument) {
  Batch& batch = *static_cast<Batch*>(argument);
  Loop& loop = *current_loop();
  Task& self = *loop.current;
  if (!claim(loop, batch)) return 0;
  RequestSlot& slot = TaskPool::slot_of(self);
  // A cancel from another thread may still be on its way.
  while (!batch.group->is_cancelled) {
    Child& child = *batch.running;
    run_contained(batch, [&] { child.function(child.argument); });
    if (child.on_end != nullptr && self.is_as_new()) [[unlikely]] {
      self.is_cleaning_up = true;
      call_on_end(child);
      self.is_cleaning_up = false;
    }
    // Each child counts as a turn, so that the rest of the loop waits no longer than for tasks.
    loop.ready.repeat_turn();
    loop.count_turn_in_lead();
    if (!self.is_as_new() || !may_switch(loop) || !take_follower(loop, slot, batch)) [[unlikely]] {
      break;
    }
    if (block_of(child) != &batch) free_child(loop, child);
    reset_thread_state(loop);
  }
  return 0;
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

[[gnu::noinline]] int spawn_elsewhere(Group& group, Batch& batch) {
  const SourceGuard held(group.guard);  // or the batch could end before it is a member
  Handle handle{};
  const int status = with_args(batch, [&](const SpawnArgs& args) {
    if (group.executor != nullptr) return group.executor->spawn(args, handle);
    return group.home != nullptr ? spawn_from_outside(*group.home, args, handle) : XTC_E_INVAL;
  });
  batch.task.store(handle, std::memory_order_relaxed);
  if (status == XTC_OK) enrol(group, batch);
  return status;
}

[[gnu::noinline, gnu::flatten]] int lead(Group& group, Child& child) {
  Loop* const loop = current_loop();
  Batch& batch = make_batch(group, child);
  Task* task = nullptr;
  const bool is_local = loop != nullptr && loop->inbox().root == group.root;
  const int status = is_local ? create_runner(*loop, batch, task) : spawn_elsewhere(group, batch);
  if (status != XTC_OK) {
    BlockCache::release(current_blocks(), block_of(child), child.bytes);
  } else if (is_local) {
    queue(*loop, batch, *task);
  }
  return status;
}

// For a child that may follow. A spawn that is to be refused leads, and so finds out why.
[[gnu::always_inline]] inline int follow_or_lead(Group& group, Child& child) {
  Loop* const loop = current_loop();
  const auto follow = [&](Batch& batch) __attribute__((always_inline)) {
    if (batch.follower_count == most_followers || loop->is_closing() ||
        batch.stacks->stack_size() != stack_size_setting.load(std::memory_order_relaxed) ||
        !reserve_follower(*loop, *batch.stacks)) [[unlikely]] {
      return false;
    }
    push_follower(batch, child);
    return true;
  };
  if (current_task() != nullptr && change_next_batch(*loop, group, follow)) [[likely]] {
    return XTC_OK;
  }
  return lead(group, child);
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
  Group& group = *object_in<Group>(opaque);
  return child->may_follow() ? follow_or_lead(group, *child) : lead(group, *child);
}

template <bool is_small>
[[gnu::always_inline]] inline int spawn_copy(Group& group, void (*function)(void*),
                                             const void* data, std::size_t size) {
  Child* child = new_child(Child::Kind::fiber_with_copy, nullptr, nullptr, is_small ? 0 : size);
  if (child == nullptr) return XTC_E_NOMEM;
  child->function = function;
  child->argument = extra_bytes_of(*child);
  if constexpr (is_small) {
    copy_small(child->argument, data, size);
  } else {
    std::memcpy(child->argument, data, size);
  }
  return follow_or_lead(group, *child);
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
