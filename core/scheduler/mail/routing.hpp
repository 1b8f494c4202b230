// From a handle to its task, wherever the caller runs. inbox.hpp has the rule of ownership.
#pragma once

#include <cstdint>
#include <mutex>

#include "core/scheduler/blocks.hpp"
#include "core/scheduler/loop.hpp"

namespace xtc::core {

// The task, if it belongs to the loop that is running the caller.
inline Task* find_local(Handle handle) {
  return current_loop() == nullptr ? nullptr : current_loop()->find(handle);
}

// Locks the inbox of a slot's owner. Null if the handle is stale.
Inbox* lock_owner(const Slot* slot, Handle handle, std::unique_lock<std::mutex>& lock);

// A call on a task of another loop, or from outside any loop. It holds the owner's inbox locked.
class Visit {
 public:
  explicit Visit(Handle handle)
      : handle_(handle),
        slot_(TaskPool::slot_of(handle)),
        inbox_(lock_owner(slot_, handle, lock_)) {}

  bool is_stale() const { return inbox_ == nullptr; }
  TaskSlot& slot() const { return *slot_; }
  Inbox& inbox() const { return *inbox_; }

  // The task, if its loop is idle and so the caller's to touch. Otherwise leave a letter.
  Task* task() const { return inbox_->running ? nullptr : TaskPool::find(handle_, *inbox_); }
  void leave(Letter& letter) const;

  // Leaves a letter that calls operation(loop, task), unless the handle is stale by then.
  template <class Operation>
  int leave_call(Operation operation) const {
    struct Call : Letter {
      Operation call;
    };
    const Letter::Open open = [](Letter& letter, Loop* loop, Task* task) -> Letter* {
      auto& self = static_cast<Call&>(letter);
      if (task != nullptr) self.call(loop, *task);
      delete_block(&self);
      return nullptr;
    };
    auto* letter = new_block<Call>(Letter{nullptr, handle_, open}, operation);
    if (letter == nullptr) return XTC_E_NOMEM;
    leave(*letter);
    return XTC_OK;
  }

 private:
  Handle handle_;
  TaskSlot* slot_;
  std::unique_lock<std::mutex> lock_;
  Inbox* inbox_;
};

// Has the letter opened, now or by the thread that runs its task, and its replies in turn.
void post(Letter& letter);

// Calls operation(Loop*, Task&) as the task's owner, and gives its result; or gives XTC_OK and has
// it called later, if another thread runs the task. The loop is null if none has taken the task.
template <class Operation>
int with_task(Handle handle, Operation operation) {
  if (Task* task = find_local(handle)) return operation(current_loop(), *task);
  const Visit visit(handle);
  if (visit.is_stale()) return XTC_E_INVAL;
  if (Task* task = visit.task()) return operation(visit.inbox().loop, *task);
  return visit.leave_call(operation);
}

using FlagOperation = int (*)(Loop*, Task&);
int request_from_outside(Handle handle, TaskSlot::Flag flag, FlagOperation operation);

// with_task for an operation that sets a flag. Other threads see the flag at once, and repeating
// the request leaves no more letters.
template <FlagOperation operation>
int request(Handle handle, TaskSlot::Flag flag) {
  if (Task* task = find_local(handle)) [[likely]] {
    return operation(current_loop(), *task);
  }
  return request_from_outside(handle, flag, operation);
}

// A task's flags, or TaskSlot::stale. Any thread.
inline std::uint32_t flags_of(Handle handle) {
  const TaskSlot* slot = TaskPool::slot_of(handle);
  return slot == nullptr ? TaskSlot::stale : slot->flags(handle);
}

// The same, but a handle that was released counts as stale, except to the task itself.
inline std::uint32_t flags_for_user(Handle handle) {
  const std::uint32_t flags = flags_of(handle);
  const bool usable =
      (flags & TaskSlot::released) == 0 || handle == handle_from(xtc_task_current());
  return usable ? flags : TaskSlot::stale;
}

inline bool is_stale_for_user(Handle handle) { return flags_for_user(handle) == TaskSlot::stale; }

// 1, 0 or XTC_E_INVAL, as the C API answers.
inline int has_flag(const xtc_task_t* task, TaskSlot::Flag flag) {
  const std::uint32_t flags = flags_for_user(handle_from(task));
  return flags == TaskSlot::stale ? int{XTC_E_INVAL} : (flags & flag) != 0;
}

}  // namespace xtc::core
