// Spawning into a group.
#include <cstring>
#include <string_view>

#include "core/sync/batch.hpp"
#include "core/sync/storage.hpp"

namespace xtc::core {
namespace {

constexpr std::size_t largest_copy = 1024;
// Sharing a batch walks through it, with a lock held.
constexpr unsigned most_followers = 31;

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
    queue_batch(*loop, batch, *task);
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
