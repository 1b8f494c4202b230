// A group's children, in batches. batch_spawn.cpp adds them, and batch.cpp runs and shares them.
//
// Children that are spawned in a row form a batch, which has one task and runs depth first. The
// first child leads it; the others follow, and each holds the reservations for a task and a stack
// of its own.
//
// When a batch starts, its followers become a new batch, in case the leader waits. Most children
// never do, and their fiber then goes on with one follower after another. On an executor, a batch
// that has not started stands in its loop's StealQueue too.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "core/base/copy.hpp"
#include "core/scheduler/tasks/lifecycle.hpp"
#include "core/sync/group.hpp"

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
  Handle beneath;  // see DepthFirst
  unsigned follower_count;
  unsigned followers_stolen;  // whose reservations here are still to be released
  bool has_started;
  bool is_offered;  // to thieves
};

struct SavedOptions {
  std::size_t stack_size;
  decltype(Extras::name) name;
};

// Most blocks have one size, which is quicker to allocate and free.
constexpr std::size_t block_size(std::size_t extra_bytes) {
  return sizeof(Batch) + sizeof(Child) + std::max(extra_bytes, largest_small_copy);
}
inline void* block_of(Child& child) { return reinterpret_cast<std::byte*>(&child) - sizeof(Batch); }
inline Child& child_in(void* block) {
  return *reinterpret_cast<Child*>(static_cast<std::byte*>(block) + sizeof(Batch));
}
inline void* extra_bytes_of(Child& child) {
  return reinterpret_cast<std::byte*>(&child) + sizeof child;
}

inline void free_child(Loop& loop, Child& child) {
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
  batch->beneath = DepthFirst::none;
  batch->follower_count = batch->followers_stolen = 0;
  batch->has_started = batch->is_offered = false;
  return *batch;
}

[[gnu::always_inline]] inline bool reserve_follower(Loop& loop, StackPool& stacks) {
  if (is_at_fiber_limit(loop) || !reserve_timer_for_task(loop) ||
      !loop.pools.storage.reserve_fiber(stacks))
    return false;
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

// A batch's task runs these; a thief calls the last.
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

inline void make_stealable(Batch& batch) {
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

[[gnu::always_inline]] inline void queue_batch(Loop& loop, Batch& batch, Task& task) {
  batch.beneath = loop.queue_depth_first(task, batch.task.load(std::memory_order_relaxed));
  {
    const SourceGuard held(batch.group->guard);
    enrol(*batch.group, batch);
  }
  offer(loop, batch);
}

inline Child& pop_follower(Batch& batch) {
  --batch.follower_count;
  return *std::exchange(batch.followers, batch.followers->next);
}

inline void push_follower(Batch& batch, Child& child) {
  ++batch.follower_count;
  child.next = std::exchange(batch.followers, &child);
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

}  // namespace xtc::core
