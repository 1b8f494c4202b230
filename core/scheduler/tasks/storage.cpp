#include "core/scheduler/tasks/storage.hpp"

#include <algorithm>
#include <new>

#include "core/base/immortal.hpp"

namespace xtc::core {
namespace {

constinit thread_local bool holds_shared_storage = false;

Storage& shared_storage() { return immortal<Storage>(); }

// The shared storage has no clock of its own, so it shrinks each time that a burst has halved.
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

SharedStorage::SharedStorage() {
  if (!std::exchange(holds_shared_storage, true))
    lock_ = std::unique_lock(global_lock(Global::shared_storage));
}

SharedStorage::~SharedStorage() {
  if (lock_) holds_shared_storage = false;
}

int check_stack_size(std::size_t bytes) {
  if (bytes < 16 << 10) return XTC_E_INVAL;
  return bytes > 1 << 30 ? XTC_E_RANGE : XTC_OK;
}

Task* SharedStorage::create(const SpawnArgs& args, Inbox& owner) const {
  Task* task = shared_storage().create(args, owner);
  if (task != nullptr) task->from_shared_storage = true;
  return task;
}

void SharedStorage::destroy(Task& task) const {
  tasks().destroy(task);
  shrink_if_halved(tasks());
}

void SharedStorage::give_back(Stack& stack) const {
  StackPool& pool = stack.pool();
  pool.give_back(stack);
  shrink_if_halved(pool);
}

TaskPool& SharedStorage::tasks() const { return shared_storage().tasks(); }

}  // namespace xtc::core

using namespace xtc::core;

size_t xtc_stack_size(void) { return stack_size_setting.load(std::memory_order_relaxed); }

int xtc_set_stack_size(size_t bytes) {
  const int status = check_stack_size(bytes);
  if (status == XTC_OK) stack_size_setting.store(bytes, std::memory_order_relaxed);
  return status;
}
