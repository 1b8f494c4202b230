// Where tasks and their stacks come from.
#pragma once

#include <cstddef>
#include <forward_list>
#include <mutex>

#include "core/memory/stack_pool.hpp"
#include "core/scheduler/task.hpp"

namespace xtc::core {

// What to run: a fiber's function or a step function.
struct SpawnArgs {
  xtc_coro_fn fiber_function = nullptr;
  xtc_task_fn step_function = nullptr;
  void* argument = nullptr;
  void (*on_end)(void*) = nullptr;
  bool keep_handle = false;
  std::size_t stack_size = 0;  // 0 is xtc_stack_size()
  Extras* extras = nullptr;    // the task's, if the spawn succeeds

  bool is_valid() const { return fiber_function != nullptr || step_function != nullptr; }
};

// These two belong to switching.cpp, the one file that knows the substrate.
extern const bool substrate_owns_stacks;
bool create_system_fiber(Task& task, std::size_t stack_size);

// std::regex alone overflows 64 KiB on a line of 400 characters. A 32-bit process has no room for
// many larger stacks.
inline std::atomic<std::size_t> stack_size_setting{(sizeof(void*) == 8 ? 256 : 64) << 10};

// XTC_OK, or why no stack can have this size.
int check_stack_size(std::size_t bytes);

// One loop's, and not thread-safe.
class Storage {
 public:
  // Null if memory or mappings have run out.
  [[gnu::always_inline]] Task* create(const SpawnArgs& args, Inbox& owner, Handle& handle) {
    Task* task = tasks_.create(owner, handle);
    if (task == nullptr) return nullptr;
    fill_in(*task, args);
    if (args.fiber_function == nullptr || reserve_stack(*task, args.stack_size)) [[likely]] {
      return task;
    }
    tasks_.destroy(*task);
    return nullptr;
  }

  Task* create(const SpawnArgs& args, Inbox& owner) {
    Handle unused{};
    return create(args, owner, unused);
  }

  // For a fiber that may never need a task of its own. `stacks` is one of this storage's pools.
  [[gnu::always_inline]] bool reserve_fiber(StackPool& stacks) {
    if (!tasks_.reserve()) return false;
    if (stacks.reserve()) [[likely]] {
      return true;
    }
    tasks_.end_reservation();
    return false;
  }
  void end_reservation(StackPool& stacks) {
    tasks_.end_reservation();
    stacks.end_reservation();
  }
  [[gnu::always_inline]] Task& create_reserved(const SpawnArgs& args, StackPool& stacks,
                                               Inbox& owner, Handle& handle) {
    Task& task = tasks_.create_reserved(owner, handle);
    fill_in(task, args);
    task.reservation = &stacks;
    return task;
  }

  TaskPool& tasks() { return tasks_; }

  // The greatest surplus among the pools, and giving it back; see Demand.
  std::size_t surplus() const;
  void shrink(std::size_t most_spare);

  const Stack* find_by_guard(const void* address) const;

 private:
  [[gnu::always_inline]] static void fill_in(Task& task, const SpawnArgs& args) {
    task.argument = args.argument;
    task.on_end = args.on_end;
    task.extras = args.extras;
    task.handle_kept = args.keep_handle;
    if (args.fiber_function == nullptr) {
      task.step_function = args.step_function;
      task.step_waits = nullptr;
    } else {
      task.form = Form::new_fiber;
      task.fiber_function = args.fiber_function;
    }
  }

  bool reserve_stack(Task& task, std::size_t size) {
    if (size == 0) size = stack_size_setting.load(std::memory_order_relaxed);
    if (size != latest_size_) [[unlikely]] {
      return reserve_stack_of_new_size(task, size);
    }
    task.reservation = latest_;
    return latest_->reserve();
  }
  bool reserve_stack_of_new_size(Task& task, std::size_t size);

  TaskPool tasks_;
  std::size_t latest_size_ = 0;
  StackPool* latest_ = nullptr;
  std::forward_list<StackPool> stacks_;
};

// The storage of tasks that are spawned for a loop that another thread runs, or that is not chosen
// yet. An object of this class holds its lock, which is taken after an inbox's, never before. They
// may nest.
class SharedStorage {
 public:
  SharedStorage();
  SharedStorage(const SharedStorage&) = delete;
  SharedStorage& operator=(const SharedStorage&) = delete;
  ~SharedStorage();

  Task* create(const SpawnArgs& args, Inbox& owner) const;
  void destroy(Task& task) const;
  void give_back(Stack& stack) const;

  // `visit` may destroy the task.
  template <class Visit>
  void for_each(const Inbox& owner, Visit visit) const {
    tasks().for_each(visit, &owner);
  }

 private:
  TaskPool& tasks() const;

  std::unique_lock<SpinLock> lock_;
};

}  // namespace xtc::core
