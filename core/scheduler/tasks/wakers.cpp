// Wakers, and the two waits of a fiber that need nothing else: for its waker, and for time.
#include <xtc_proc.h>

#include "core/scheduler/fibers/park.hpp"
#include "core/scheduler/mail/routing.hpp"
#include "core/scheduler/tasks/step.hpp"

using namespace xtc::core;

namespace {

int wake_by_waker(Loop* loop, Task& task) {
  if (task.is_fiber()) task.has_permit = true;
  const bool listening = task.is_fiber() ? task.awaits_waker : loop != nullptr;
  if (listening) loop->wake(task);
  return XTC_OK;
}

}  // namespace

int xtc_task_waker(xtc_task_t* task, xtc_waker_t* out) {
  if (out == nullptr || is_stale_for_user(handle_from(task))) return XTC_E_INVAL;
  const int status = with_task(handle_from(task), [](Loop* loop, Task& found) {
    if (!found.is_fiber()) note_waker(loop, found);
    return XTC_OK;
  });
  if (status == XTC_OK) out->task = task;
  return status;
}

int xtc_waker_wake(const xtc_waker_t* waker) {
  if (waker == nullptr || waker->task == nullptr) return XTC_E_INVAL;
  const int status = request<wake_by_waker>(handle_from(waker->task), TaskSlot::woken);
  return status == XTC_E_INVAL ? XTC_OK : status;  // the task has finished
}

int xtc_park(int64_t timeout) {
  Task* self = current_fiber();
  if (self == nullptr) return XTC_E_INVAL;
  if (timeout == 0) {
    current_loop()->open_letters();
  } else if (!self->has_permit) {
    self->awaits_waker = true;
    park_openly(*self, deadline_after(timeout));
    self->awaits_waker = false;
  }
  check_cancel(*self);
  if (!self->has_permit) return XTC_E_AGAIN;
  self->has_permit = false;
  return XTC_OK;
}

int xtc_proc_sleep(int64_t ns) {
  Task* self = current_fiber();
  if (self == nullptr || ns < 0) return XTC_E_INVAL;
  if (ns == 0) {
    xtc_yield();
  } else if (park(*self, finite_deadline_after(ns)) == Wake::cancelled) {
    unwind(*self);
  }
  return XTC_OK;
}
