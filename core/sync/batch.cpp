#include "core/sync/batch.hpp"

#include <xtc/error.hpp>

#include <cstring>

#include "core/scheduler/cycle.hpp"
#include "core/scheduler/fibers/switching.hpp"
#include "core/scheduler/tasks/cancel.hpp"

namespace xtc::core {
namespace {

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
  queue_batch(loop, rest, task);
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
    loop.depth_first.bottom = batch.beneath;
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
    if (!is_forced_unwind()) batch.group->fail();
  }
}

[[gnu::always_inline]] inline void call_on_end(Child& child) {
  if (const auto on_end = std::exchange(child.on_end, nullptr))
    call_contained("a task's on_end", [&] { on_end(child.argument); });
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
    // The tree may have gone behind the queue while this fiber waited.
    if (loop.depth_first.bottom == DepthFirst::none) [[unlikely]] {
      loop.depth_first.bottom = next.beneath != DepthFirst::none ? next.beneath : next.task.load();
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

}  // namespace

Stealable* share_batch(Stealable& work, Loop& thief) {
  auto& batch = static_cast<Batch&>(work);
  return batch.followers != nullptr ? steal_followers(batch, thief) : steal_leader(batch, thief);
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
    loop.count_turn_ahead();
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

const Group* group_of(const Task& task) {
  return task.on_end == end_batch ? static_cast<const Batch*>(task.argument)->group : nullptr;
}

}  // namespace xtc::core
