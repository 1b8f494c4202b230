// Timers that call a function.
#include <mutex>

#include "core/scheduler/loop.hpp"
#include "core/scheduler/mail/routing.hpp"

namespace xtc::core {

inline int Loop::set_timer(Deadline deadline, void (*function)(void*), void* user,
                           xtc_timer_t** out) {
  if (closing_) return XTC_E_ABORTED;
  Callback* callback = reserve_place() ? callbacks_.create(*inbox_) : nullptr;
  if (callback == nullptr) return XTC_E_NOMEM;
  callback->function = function;
  callback->user = user;
  timers.add(*callback, deadline);
  if (out != nullptr) *out = to_opaque<xtc_timer_t>(CallbackPool::handle_of(*callback));
  return XTC_OK;
}

void Loop::cancel_timer(Callback& callback) {
  timers.remove(callback);
  callbacks_.destroy(callback);
}

}  // namespace xtc::core

using namespace xtc::core;

int xtc_timer_set(xtc_loop_t* loop, int64_t ns, void (*fn)(void*), void* user, xtc_timer_t** out) {
  if (loop == nullptr || fn == nullptr || ns < 0) return XTC_E_INVAL;
  Loop& owner = loop_from(loop);
  std::unique_lock lock(owner.inbox().mutex, std::defer_lock);
  if (loop != current_loop()) {
    lock.lock();
    if (owner.inbox().running) return XTC_E_INVAL;
  }
  return owner.set_timer(finite_deadline_after(ns), fn, user, out);
}

int xtc_timer_cancel(xtc_timer_t* timer) {
  const Handle handle = handle_from(timer);
  Loop* loop = current_loop();
  Callback* callback = loop == nullptr ? nullptr : CallbackPool::find(handle, loop->inbox());
  std::unique_lock<std::mutex> lock;
  if (callback == nullptr) {
    const Slot* slot = CallbackPool::slot_of(handle);
    if (slot == nullptr || generation_of(handle) == 0) return XTC_E_INVAL;
    const Inbox* inbox = lock_owner(slot, handle, lock);
    if (inbox == nullptr) return XTC_OK;  // it is spent
    if (inbox->running) return XTC_E_INVAL;
    loop = inbox->loop;
    callback = CallbackPool::find(handle, *inbox);
  }
  loop->cancel_timer(*callback);
  return XTC_OK;
}
