// From a handle to its task, wherever the caller runs. inbox.hpp has the rule of ownership.
#pragma once

#include <cstdint>

#include "core/scheduler/loop.hpp"

namespace xtc::core {

// The task, if it belongs to the loop that is running the caller.
inline Task* find_local(Handle handle) {
  return current_loop() == nullptr ? nullptr : current_loop()->find(handle);
}

// Holds the inbox of a task's or a timer's owner locked.
class OwnerLock {
 public:
  OwnerLock(RequestSlot* slot, Handle handle);
  explicit OwnerLock(Handle task) : OwnerLock(TaskPool::slot_of(task), task) {}
  OwnerLock(const OwnerLock&) = delete;
  OwnerLock& operator=(const OwnerLock&) = delete;
  ~OwnerLock() {
    if (inbox_ != nullptr) inbox_->unlock();
  }

  // So is everything that a forked child has inherited.
  bool is_stale() const { return inbox_ == nullptr; }
  RequestSlot& slot() const { return *slot_; }
  Inbox& inbox() const { return *inbox_; }

  // The task, if its loop is idle and so the caller's to touch.
  Task* idle_task() const {
    return inbox_->is_running ? nullptr : TaskPool::find(handle_, *inbox_);
  }

 private:
  Handle handle_;
  RequestSlot* slot_;
  Inbox* inbox_ = nullptr;
};

// Does what one flag asks, as the task's owner. The loop is null if none has taken the task yet.
int carry_out(RequestSlot::Flag request, Loop* loop, Task& task);

int request_from_outside(Handle handle, RequestSlot::Flag flag);

// Has it done now, or by the thread that runs the task. Other threads see the flag at once. It
// fails only for a stale handle.
[[gnu::always_inline]] inline int request(Handle handle, RequestSlot::Flag flag) {
  if (Task* task = find_local(handle)) [[likely]] {
    return carry_out(flag, current_loop(), *task);
  }
  return request_from_outside(handle, flag);
}

// Does what other threads have left in the loop's inbox. The second has it locked already.
void do_remote_work(Loop& loop);
void do_remote_work(Loop& loop, WakeList& wakes);

// A task's flags, or RequestSlot::stale. Any thread.
inline std::uint32_t flags_of(Handle handle) {
  const RequestSlot* slot = TaskPool::slot_of(handle);
  return slot == nullptr ? RequestSlot::stale : slot->flags(handle);
}

// The same, but a handle that was released counts as stale, except to the task itself.
inline std::uint32_t flags_for_user(Handle handle) {
  const std::uint32_t flags = flags_of(handle);
  const bool usable =
      (flags & RequestSlot::released) == 0 || handle == handle_from(xtc_task_current());
  return usable ? flags : RequestSlot::stale;
}

inline bool is_stale_for_user(Handle handle) {
  return flags_for_user(handle) == RequestSlot::stale;
}

// 1, 0 or XTC_E_INVAL, as the C API answers.
inline int has_flag(const xtc_task_t* task, RequestSlot::Flag flag) {
  const std::uint32_t flags = flags_for_user(handle_from(task));
  return flags == RequestSlot::stale ? int{XTC_E_INVAL} : (flags & flag) != 0;
}

}  // namespace xtc::core
