// Where tasks and their stacks come from.
#pragma once

#include <cstddef>
#include <forward_list>
#include <mutex>

#include "core/memory/stack_pool.hpp"
#include "core/scheduler/tasks/task.hpp"

namespace xtc::core {

// What to run: a fiber's function or a step function.
struct Recipe {
  xtc_coro_fn fiber_function = nullptr;
  xtc_task_fn step_function = nullptr;
  void* argument = nullptr;
  void (*on_end)(void*) = nullptr;
  bool keep_handle = false;
  std::uint32_t mailbox_capacity = 0;  // not 0 for a process

  bool is_valid() const { return fiber_function != nullptr || step_function != nullptr; }
};

// These two belong to switching.cpp, the one file that knows the substrate.
extern const bool substrate_owns_stacks;
bool create_system_fiber(Task& task, std::size_t stack_size);

inline std::atomic<std::size_t> stack_size_setting{64 << 10};

// One loop's, and not thread-safe.
class Storage {
 public:
  // Null if memory or mappings have run out.
  [[gnu::always_inline]] Task* create(const Recipe& recipe, Inbox& owner) {
    Task* task = tasks_.create(owner);
    if (task == nullptr) return nullptr;
    task->argument = recipe.argument;
    task->on_end = recipe.on_end;
    task->handle_kept = recipe.keep_handle;
    if (recipe.fiber_function == nullptr) {
      task->step_function = recipe.step_function;
      task->parks = nullptr;
      return task;
    }
    task->form = Task::Form::new_fiber;
    task->fiber_function = recipe.fiber_function;
    if (recipe.mailbox_capacity != 0) {
      task->is_process = true;
      TaskPool::slot_of(*task).set_allowance(recipe.mailbox_capacity);
    }
    if (reserve_stack(*task)) [[likely]] {
      return task;
    }
    tasks_.destroy(*task);
    return nullptr;
  }

  TaskPool& tasks() { return tasks_; }

  // The greatest surplus among the pools, and giving it back; see Demand.
  std::size_t surplus() const;
  void shrink(std::size_t most_spare);

  const Stack* find_by_guard(const void* address) const;

 private:
  bool reserve_stack(Task& task) {
    const std::size_t size = stack_size_setting.load(std::memory_order_relaxed);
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
// yet. An object of this class holds its lock, which is taken after an inbox's, never before.
class Depot {
 public:
  Depot();

  Task* create(const Recipe& recipe, Inbox& owner) const;
  void destroy(Task& task) const;
  void give_back(Stack& stack) const;
  TaskPool& tasks() const;

 private:
  std::lock_guard<std::mutex> lock_;
};

}  // namespace xtc::core
