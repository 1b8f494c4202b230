#include "core/scheduler/timers/callbacks.hpp"

#include <mutex>

#include "core/base/lifetime.hpp"
#include "core/scheduler/remote/routing.hpp"
#include "core/scheduler/wait/children.hpp"

namespace xtc::core {
namespace {

// The loops whose callbacks are running on this thread, innermost first.
struct Firing {
  const Inbox* inbox;
  Firing* outer;
};
constinit thread_local Firing* firing = nullptr;

// One on a carrier need not end before those that began after it.
void forget(const Firing& ended) {
  for (Firing** link = &firing; *link != nullptr; link = &(*link)->outer) {
    if (*link != &ended) continue;
    *link = ended.outer;
    return;
  }
}

bool is_cancelled(const Callback& callback) {
  return CallbackPool::slot_of(callback).requests(CallbackPool::handle_of(callback)) != 0;
}

// Under the lock, a cancel from another thread either comes first or sees that it has to wait.
bool begin_firing(Loop& loop, const Callback& callback) {
  const std::lock_guard lock(loop.inbox());
  if (is_cancelled(callback)) return false;
  CallbackPool::slot_of(callback).set(RequestSlot::ended);
  return true;
}

void fire(Loop& loop, Callback& callback) {
  if (begin_firing(loop, callback)) {
    Firing here{&loop.inbox(), firing};
    firing = &here;
    call_contained("a timer's callback", [&] { callback.function(callback.user); });
    forget(here);
    sanitizers::release(&CallbackPool::slot_of(callback));
  }
  loop.timers.callbacks.destroy(callback);
}

int set_timer(Loop& loop, Deadline deadline, void (*function)(void*), void* user,
              xtc_timer_t** out) {
  if (loop.is_closing()) return XTC_E_ABORTED;
  // It must not take the room of a task's timer.
  const CallbackPool& pool = loop.timers.callbacks;
  if (pool.is_full() &&
      !loop.timers.queue.reserve(pool.next_capacity() + loop.pools.storage.tasks().capacity())) {
    return XTC_E_NOMEM;
  }
  Callback* callback = loop.timers.callbacks.create(loop.inbox());
  if (callback == nullptr) return XTC_E_NOMEM;
  if (!loop.timers.queue.add(*callback, deadline)) {
    loop.timers.callbacks.destroy(*callback);
    return XTC_E_NOMEM;
  }
  callback->function = function;
  callback->user = user;
  if (out != nullptr) *out = to_opaque<xtc_timer_t>(CallbackPool::handle_of(*callback));
  return XTC_OK;
}

void drop_by_handle(Loop& loop, std::uintptr_t handle) {
  if (Callback* callback = CallbackPool::find(static_cast<Handle>(handle), loop.inbox())) {
    drop_timer(loop, *callback);
  }
}

// On return the callback is not running, unless it is what called this, and never will.
[[gnu::noinline]] void cancel_from_outside(RequestSlot& slot, Handle handle) {
  const Request drop{drop_by_handle, static_cast<std::uintptr_t>(handle)};
  {
    const OwnerLock owner(&slot, handle);
    if (owner.is_stale()) return sanitizers::acquire(&slot);
    if (!owner.inbox().is_running) return drop.run(*owner.inbox().loop, drop.subject);
    if ((slot.flags(handle) & RequestSlot::ended) == 0) {
      if (slot.request(handle, RequestSlot::cancelled) == 0) owner.inbox().post(drop);
      return;
    }
    for (const Firing* caller = firing; caller != nullptr; caller = caller->outer) {
      if (caller->inbox == &owner.inbox()) return;
    }
  }
  for (Backoff backoff; slot.is_current(handle) && !is_exiting_midway;) backoff.pause();
  sanitizers::acquire(&slot);
}

}  // namespace

// One that is not in the queue is firing, and goes afterwards.
void drop_timer(Loop& loop, Callback& callback) {
  if (!callback.timer_is_set()) return;
  loop.timers.queue.remove(callback);
  loop.timers.callbacks.destroy(callback);
}

void drop_cancelled_timers(Loop& loop) {
  loop.timers.callbacks.for_each([&](Callback& callback) {
    if (is_cancelled(callback)) drop_timer(loop, callback);
  });
}

void fire_timers(Loop& loop, bool with_callbacks) {
  constexpr std::int64_t moment = 1'000'000;
  TimerQueue& queue = loop.timers.queue;
  if (queue.empty()) return;
  const Deadline time = now();
  while (auto* due = static_cast<Timed*>(queue.first_due(time))) {
    // A callback must not overtake the sleepers that were due before it.
    if (due->form == Form::callback && with_callbacks &&
        loop.ready.position() < loop.timers.woken_sleepers_end)
      return;
    queue.remove(*due);
    if (due->form != Form::callback) {
      loop.unpark(static_cast<Task&>(*due));
      loop.timers.woken_sleepers_end = loop.ready.end_position();
    } else if (with_callbacks) {
      const auto run = [](void* callback) {
        fire(*current_loop(), *static_cast<Callback*>(callback));
      };
      auto* callback = static_cast<Callback*>(due);
      if (loop.thread.nested_runs == 0 || !call_on_carrier(loop, run, callback)) run(callback);
      if (loop.inbox().is_raised(Inbox::stop)) return;
    } else {
      [[maybe_unused]] const bool had_room = queue.add(*due, time + moment);
    }
  }
}

}  // namespace xtc::core

using namespace xtc::core;

int xtc_timer_set(xtc_loop_t* loop, int64_t ns, void (*fn)(void*), void* user, xtc_timer_t** out) {
  if (loop == nullptr || fn == nullptr || ns < 0) return XTC_E_INVAL;
  Loop& owner = loop_from(loop);
  std::unique_lock lock(owner.inbox(), std::defer_lock);
  if (loop != current_loop()) {
    lock.lock();
    if (owner.inbox().is_running || owner.inbox().is_inherited) return XTC_E_INVAL;
  }
  return set_timer(owner, finite_deadline_after(ns), fn, user, out);
}

int xtc_timer_cancel(xtc_timer_t* timer) {
  const Handle handle = handle_from(timer);
  Loop* loop = current_loop();
  if (Callback* callback = loop == nullptr ? nullptr : CallbackPool::find(handle, loop->inbox())) {
    drop_timer(*loop, *callback);
    return XTC_OK;
  }
  RequestSlot* slot = CallbackPool::slot_of(handle);
  if (slot == nullptr || generation_of(handle) == 0) return XTC_E_INVAL;
  cancel_from_outside(*slot, handle);
  return XTC_OK;
}
