#include "core/scheduler/wait/join.hpp"

#include <mutex>

#include "core/scheduler/tasks/lifecycle.hpp"
#include "core/scheduler/wait/park.hpp"
#include "core/scheduler/wait/selection.hpp"
#include "core/scheduler/wait/thread_parker.hpp"

namespace xtc::core {
namespace {

[[gnu::noinline]] int await_in_general(Handle target, std::intptr_t* result) {
  if (current_loop() == nullptr || current_fiber() != nullptr)
    return wait_for<JoinWait>(-1, target, JoinWait::for_result, result);
  // A step task or a timer's callback cannot wait, but may read a result that is there.
  const int status = wait_for<JoinWait>(0, target, JoinWait::for_result, result);
  return status == XTC_E_AGAIN || status == XTC_E_DEADLK ? XTC_E_INVAL : status;
}

}  // namespace

[[gnu::noinline]] void tell_watched_joiners(Loop& loop, Task& task) {
  WakeList wakes;
  const std::lock_guard lock(loop.inbox());
  while (Wait* wait = WaitQueue(task.joiners).claim_first()) {
    wakes.add(*wait, static_cast<JoinWait*>(wait)->take_end(&task));
  }
  WaitQueue(task.joiners).forget_leaving();
}

[[gnu::noinline]] int JoinWait::attempt_remotely(bool /*will_wait*/) {
  if (is_stale_for_user(target_)) return take_end(nullptr);
  const OwnerLock owner(target_);
  if (owner.is_stale()) return take_end(nullptr);
  if (const Task* task = owner.idle_task()) {
    return task->state == Task::State::ended ? take_end(task) : pending;
  }
  // Only its loop may read the result.
  if (purpose_ == for_result || (owner.slot().flags(target_) & RequestSlot::ended) == 0)
    return pending;
  sanitizers::acquire(&owner.slot());
  return XTC_OK;
}

[[gnu::noinline]] int JoinWait::enlist_under_lock() {
  const OwnerLock owner(target_);
  if (owner.is_stale()) return retry;
  Inbox& root = *owner.inbox().root;
  // An executor sees all its loops, and so can tell a deadlock among them.
  const bool is_open = waiter->loop() == nullptr || waiter->loop()->inbox().root != &root;
  waiter->describe(kind(), static_cast<std::uintptr_t>(target_), is_open);
  if (waiter->thread() != nullptr) waiter->thread()->depend_on(root);

  Task* task = local_ != nullptr ? local_ : owner.idle_task();
  if (task == nullptr) {
    run = arrive;
    posted_to_ = &owner.inbox();
    posted_to_->post(*this);
    return pending;
  }
  if (task->state == Task::State::ended) return retry;
  task->is_watched = true;
  WaitQueue(task->joiners).push(*this);
  return pending;
}

void JoinWait::arrive(RemoteCall& call, WakeList& wakes) {
  auto& self = static_cast<JoinWait&>(call);
  Task* task = self.posted_to_->loop->find(self.target_);
  if (task != nullptr && task->state != Task::State::ended) {
    task->is_watched = true;
    WaitQueue(task->joiners).push(self);
  } else if (self.waiter->claim(self)) {
    wakes.add(self, self.take_end(task));
  }
}

[[gnu::noinline]] void JoinWait::leave() {
  if (posted_to_ != nullptr) {
    const std::lock_guard lock(*posted_to_);
    if (RemoteCall::linked()) posted_to_->calls.remove(*this);
  }
  posted_to_ = nullptr;
  if (!WaitQueue::begin_withdrawal(*this)) return;
  // If the task has ended meanwhile, it has let go of this wait under the same lock.
  const OwnerLock owner(target_);
  List<Wait> none;
  const bool is_listed = !owner.is_stale() && Wait::linked();
  Task* const target = is_listed ? TaskPool::find(target_, owner.inbox()) : nullptr;
  WaitQueue(target != nullptr ? target->joiners : none).remove(*this);
}

bool awaits_nested_task(const Loop& loop, const Waiter& waiter) {
  constexpr int longest_chain = 64;  // a longer one is found once nothing else is left to run
  const Waiter* link = &waiter;
  for (int length = 0; link != nullptr && length < longest_chain; ++length) {
    if (link->kind() != WaitKind::task && link->kind() != WaitKind::dropped_task) break;
    const Task* task = loop.find(static_cast<Handle>(link->subject()));
    if (task != nullptr && task->state == Task::State::nested) return task->parked_in != nullptr;
    // One that has a timeout gets out by itself.
    if (task == nullptr || task->state != Task::State::parked || task->timer_is_set()) break;
    link = task->waiter();
  }
  return false;
}

void fail_deadlocked_await(Loop* loop, Task& task) {
  if (task.state != Task::State::parked) return;
  Waiter* waiter = task.waiter();
  if (waiter == nullptr) {
    task.holds = 0;
    loop->unpark(task);
  } else if (waiter->kind() == WaitKind::task || waiter->is_for_children()) {
    waiter->fail(XTC_E_DEADLK);
  }
}

}  // namespace xtc::core

using namespace xtc::core;

int xtc_await(xtc_task_t* task, intptr_t* result) {
  const Handle target = handle_from(task);
  Loop* const loop = current_loop();
  Task* const local = may_try_first() ? loop->find(target) : nullptr;
  if (local == nullptr) [[unlikely]] {
    return await_in_general(target, result);
  }
  if (local->state == Task::State::ended)
    return JoinWait(target, JoinWait::for_result, result).take_end(local);
  if (local == loop->current || !local->handle_kept) [[unlikely]] {
    return await_in_general(target, result);
  }
  return wait_after_attempt<JoinWait>(-1, target, JoinWait::for_result, result, local);
}

xtc_case_t xtc_on_end(xtc_task_t* task) {
  return make_case<JoinWait>(handle_from(task), JoinWait::for_end,
                             static_cast<std::intptr_t*>(nullptr));
}
