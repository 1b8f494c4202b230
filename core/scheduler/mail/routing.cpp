#include "core/scheduler/mail/routing.hpp"

namespace xtc::core {
namespace {

Letter* deliver(Letter& letter) {
  if (Task* task = find_local(letter.to)) return letter.open(letter, current_loop(), task);
  {
    const Visit visit(letter.to);
    if (!visit.is_stale()) {
      if (Task* task = visit.task()) return letter.open(letter, visit.inbox().loop, task);
      visit.leave(letter);
      return nullptr;
    }
  }
  return letter.open(letter, nullptr, nullptr);
}

}  // namespace

Inbox* lock_owner(const Slot* slot, Handle handle, std::unique_lock<std::mutex>& lock) {
  while (slot != nullptr && slot->is_current(handle)) {
    Inbox* owner = slot->owner.load(std::memory_order_acquire);
    if (owner == nullptr) break;
    lock = std::unique_lock(owner->mutex);
    if (slot->owner.load(std::memory_order_acquire) == owner && slot->is_current(handle)) {
      return owner;
    }
    lock = {};  // it ended meanwhile, or an executor gave it to a loop
  }
  return nullptr;
}

void Visit::leave(Letter& letter) const {
  inbox_->push(letter);
  if (current_loop() != nullptr) current_loop()->expect_reply();
}

void post(Letter& letter) {
  for (Letter* next = &letter; next != nullptr;) next = deliver(*next);
}

[[gnu::noinline]] int request_from_outside(Handle handle, TaskSlot::Flag flag,
                                           FlagOperation operation) {
  const Visit visit(handle);
  if (visit.is_stale()) return XTC_E_INVAL;
  if (Task* task = visit.task()) return operation(visit.inbox().loop, *task);
  sanitizers::release(&visit.slot());
  if (!visit.slot().request(handle, flag)) return flag == TaskSlot::released ? XTC_E_INVAL : XTC_OK;
  const int status = visit.leave_call([handle, flag, operation](Loop* loop, Task& task) {
    // A wake can be repeated, and from here on needs a letter of its own.
    if (flag == TaskSlot::woken) TaskPool::slot_of(task).forget_request(handle, flag);
    sanitizers::acquire(&TaskPool::slot_of(task));
    operation(loop, task);
  });
  if (status != XTC_OK) visit.slot().forget_request(handle, flag);
  return status;
}

}  // namespace xtc::core
