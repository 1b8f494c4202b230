// The wait for a task's end, on the same loop or not.
#pragma once

#include "core/scheduler/remote/routing.hpp"
#include "core/scheduler/wait/queue.hpp"

namespace xtc::core {

// A waiter on another thread is put in the task's list by a remote call. From then on the inbox's
// lock guards that list, so that the waiter can leave it without the loop's help.
class JoinWait final : public Wait, RemoteCall {
 public:
  enum Purpose : std::uint8_t {
    for_result,  // ends as xtc_await does
    for_end,     // ends with XTC_OK
    for_drop,    // the same, and a stale handle counts as ended
  };

  // `local` is the task, if the caller has just found it on its own loop.
  JoinWait(Handle target, Purpose purpose, std::intptr_t* out, Task* local = nullptr)
      : target_(target), out_(out), local_(local), purpose_(purpose) {}

  [[gnu::always_inline]] int attempt(bool will_wait) override {
    local_ = find_local(target_);
    if (local_ == nullptr) return attempt_remotely(will_wait);
    if (local_->state == Task::State::ended) return take_end(local_);
    if (local_ == current_task()) return XTC_E_DEADLK;
    return local_->handle_kept || !is_stale_for_user(target_) ? pending : take_end(nullptr);
  }

  [[gnu::always_inline]] int enlist() override {
    if (local_ == nullptr || local_->is_watched) [[unlikely]] {
      return enlist_under_lock();
    }
    waiter->describe(kind(), static_cast<std::uintptr_t>(target_), false);
    WaitQueue(local_->joiners).push(*this);
    return pending;
  }

  [[gnu::always_inline]] void withdraw() override {
    if (waiter->winner() != this) [[unlikely]] {
      leave();
    }
  }

  bool is_for(const Task& task) const override { return target_ == TaskPool::handle_of(task); }

  // The status to end with. A null task is a stale handle.
  int take_end(const Task* task) {
    if (task == nullptr) return purpose_ == for_drop ? XTC_OK : XTC_E_INVAL;
    has_ended_ = true;
    if (purpose_ != for_result) return XTC_OK;
    result_ = task->result;
    if (task->status == XTC_OK && out_ != nullptr) *out_ = task->result;
    return task->status;  // NOLINT(bugprone-signed-char-misuse): a code, not a character
  }

  bool has_ended() const { return has_ended_; }
  std::intptr_t result() const { return result_; }

 private:
  WaitKind kind() const { return purpose_ == for_drop ? WaitKind::dropped_task : WaitKind::task; }
  int attempt_remotely(bool will_wait);
  int enlist_under_lock();
  static void arrive(RemoteCall& call, WakeList& wakes);
  void leave();

  Handle target_;
  std::intptr_t* out_;
  Task* local_;
  Inbox* posted_to_ = nullptr;
  std::intptr_t result_ = 0;
  Purpose purpose_;
  bool has_ended_ = false;
};

void tell_watched_joiners(Loop& loop, Task& task);

// As the owner of a task that has just ended.
[[gnu::always_inline]] inline void tell_joiners(Loop& loop, Task& task) {
  if (task.is_watched) [[unlikely]] {
    return tell_watched_joiners(loop, task);
  }
  // All are of this loop, and so are woken with no lock.
  while (Wait* wait = WaitQueue(task.joiners).claim_first()) {
    wait->status = static_cast<JoinWait*>(wait)->take_end(&task);
    wait->waiter->wake_as_owner();
  }
}

// Whether a nested run waits, through a chain of awaits, for a task that is suspended beneath it.
bool awaits_nested_task(const Loop& loop, const Waiter& waiter);

// Fails the task's wait with XTC_E_DEADLK, if it is for other tasks. As the task's owner.
void fail_deadlocked_await(Loop* loop, Task& task);

}  // namespace xtc::core
