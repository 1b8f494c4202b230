#include "core/scheduler/remote/routing.hpp"

#include <mutex>

#include "core/scheduler/tasks/cancel.hpp"
#include "core/scheduler/tasks/lifecycle.hpp"
#include "core/scheduler/timers/callbacks.hpp"
#include "core/scheduler/wait/join.hpp"
#include "core/scheduler/wait/wakers.hpp"

namespace xtc::core {
namespace {

// The release comes last, since it may destroy the task.
void carry_out_requests(Loop& loop, Task& task) {
  const std::uint32_t flags = TaskPool::slot_of(task).take_requests(TaskPool::handle_of(task));
  using enum RequestSlot::Flag;
  if ((flags & cancelled) != 0 && !task.cancel_requested) carry_out(cancelled, &loop, task);
  for (const RequestSlot::Flag flag : {has_waker, woken, deadlocked, released}) {
    if ((flags & flag) != 0) carry_out(flag, &loop, task);
  }
}

void look_for_lost_requests(Loop& loop) {
  const auto carry_out_if_asked = [&](Task& task) {
    const Handle handle = TaskPool::handle_of(task);
    if (TaskPool::slot_of(task).requests(handle) != 0) carry_out_requests(loop, task);
  };
  for_each_task(loop, carry_out_if_asked);
  drop_cancelled_timers(loop);
  loop.events.reactor().forget_all_closed();
}

}  // namespace

OwnerLock::OwnerLock(RequestSlot* slot, Handle handle) : handle_(handle), slot_(slot) {
  while (slot != nullptr && slot->is_current(handle)) {
    Inbox* owner = slot->owner.load(std::memory_order_acquire);
    if (owner == nullptr || owner->is_inherited) return;
    owner->lock();
    if (slot->owner.load(std::memory_order_acquire) == owner && slot->is_current(handle)) {
      inbox_ = owner;
      return;
    }
    owner->unlock();  // it ended meanwhile, or an executor gave it to a loop
  }
}

int carry_out(RequestSlot::Flag request, Loop* loop, Task& task) {
  switch (request) {
    case RequestSlot::cancelled: cancel(loop, task); break;
    case RequestSlot::released: return release(loop, task);
    case RequestSlot::woken: fire_waker(loop, task); break;
    case RequestSlot::has_waker: note_waker(loop, task); break;
    case RequestSlot::deadlocked: fail_deadlocked_await(loop, task); break;
    case RequestSlot::ended: assert(false);
  }
  return XTC_OK;
}

[[gnu::noinline]] int request_from_outside(Handle handle, RequestSlot::Flag flag) {
  const OwnerLock owner(handle);
  if (owner.is_stale()) return XTC_E_INVAL;
  if (Task* task = owner.idle_task()) return carry_out(flag, owner.inbox().loop, *task);
  if ((owner.slot().request(handle, flag) & flag) != 0) {
    return flag == RequestSlot::released ? XTC_E_INVAL : XTC_OK;
  }
  const auto run = [](Loop& loop, std::uintptr_t subject) {
    if (Task* task = loop.find(static_cast<Handle>(subject))) carry_out_requests(loop, *task);
  };
  owner.inbox().post(Request{run, static_cast<std::uintptr_t>(handle)});
  return XTC_OK;
}

void do_remote_work(Loop& loop) {
  if (!loop.inbox().is_raised(Inbox::work)) return;
  loop.events.expect_remote_work();
  WakeList wakes;
  const std::lock_guard lock(loop.inbox());
  do_remote_work(loop, wakes);
}

void do_remote_work(Loop& loop, WakeList& wakes) {
  Inbox& inbox = loop.inbox();
  if (!inbox.take(Inbox::work)) return;
  while (!inbox.arrivals.empty()) {
    Task& task = inbox.arrivals.front();
    inbox.arrivals.pop(task);
    adopt(loop, task);
  }
  inbox.new_fibers.store(0, std::memory_order_relaxed);
  // Before the requests, so that an await gets the result of a task that is released after it.
  while (!inbox.calls.empty()) {
    RemoteCall& call = inbox.calls.pop();
    call.run(call, wakes);
  }
  if (!inbox.run_requests()) look_for_lost_requests(loop);
}

}  // namespace xtc::core
