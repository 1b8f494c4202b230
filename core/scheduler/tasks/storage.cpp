#include "core/scheduler/tasks/storage.hpp"

#include <algorithm>
#include <new>

#include "core/base/immortal.hpp"

namespace xtc::core {
namespace {

std::mutex depot_mutex;

Storage& depot_storage() { return immortal<Storage>(); }

// The depot has no clock of its own, so it shrinks each time that a burst has halved.
void shrink_if_halved(auto& pool) {
  constexpr std::size_t spare = 1024;
  if (pool.demand().surplus() > pool.demand().now() + 2 * spare) pool.shrink(spare);
}

}  // namespace

bool Storage::reserve_stack_of_new_size(Task& task, std::size_t size) try {
  if (substrate_owns_stacks) return create_system_fiber(task, size);
  const auto pool = std::ranges::find(stacks_, size, &StackPool::stack_size);
  latest_ = pool != stacks_.end() ? &*pool : &stacks_.emplace_front(size);
  latest_size_ = size;
  task.reservation = latest_;
  return latest_->reserve();
} catch (const std::bad_alloc&) {
  return false;
}

std::size_t Storage::surplus() const {
  std::size_t greatest = tasks_.demand().surplus();
  for (const StackPool& pool : stacks_) greatest = std::max(greatest, pool.demand().surplus());
  return greatest;
}

void Storage::shrink(std::size_t most_spare) {
  tasks_.shrink(most_spare);
  for (StackPool& pool : stacks_) pool.shrink(most_spare);
}

const Stack* Storage::find_by_guard(const void* address) const {
  for (const StackPool& pool : stacks_) {
    if (const Stack* stack = pool.find_by_guard(address)) return stack;
  }
  return nullptr;
}

Depot::Depot() : lock_(depot_mutex) {}

Task* Depot::create(const Recipe& recipe, Inbox& owner) const {
  Task* task = depot_storage().create(recipe, owner);
  if (task != nullptr) task->from_depot = true;
  return task;
}

void Depot::destroy(Task& task) const {
  tasks().destroy(task);
  shrink_if_halved(tasks());
}

void Depot::give_back(Stack& stack) const {
  StackPool& pool = stack.pool();
  pool.give_back(stack);
  shrink_if_halved(pool);
}

TaskPool& Depot::tasks() const { return depot_storage().tasks(); }

}  // namespace xtc::core

using namespace xtc::core;

size_t xtc_stack_size(void) { return stack_size_setting.load(std::memory_order_relaxed); }

int xtc_set_stack_size(size_t bytes) {
  if (bytes < 16 << 10) return XTC_E_INVAL;
  if (bytes > 1 << 30) return XTC_E_RANGE;
  stack_size_setting.store(bytes, std::memory_order_relaxed);
  return XTC_OK;
}
