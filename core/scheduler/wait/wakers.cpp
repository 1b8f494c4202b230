// Wakers, and the two waits of a task that need nothing else: for its waker, and for time.
#include "core/scheduler/wait/wakers.hpp"

#include <xtc_proc.h>

#include "core/scheduler/remote/routing.hpp"
#include "core/scheduler/wait/park.hpp"
#include "core/scheduler/wait/selection.hpp"

namespace xtc::core {
namespace {

// It has said XTC_TASK_PENDING, and waits for nothing in particular.
bool is_pending_step(const Task& task) {
  return task.state == Task::State::parked && task.waiter() == nullptr && !task.is_sleeping;
}

// The task itself is the source.
class WakerWait final : public Wait {
 public:
  int attempt(bool will_wait) override {
    Task* self = current_task();
    if (self == nullptr) return XTC_E_INVAL;
    if (!will_wait) do_remote_work(*current_loop());
    if (!self->has_permit) return pending;
    self->has_permit = false;
    return XTC_OK;
  }
  int enlist() override {
    waiter->describe(WaitKind::waker, 0, true);
    waiter->task()->awaits_waker = true;
    return pending;
  }
  void withdraw() override { waiter->task()->awaits_waker = false; }
};

class SleepWait final : public Wait {
 public:
  int attempt(bool /*will_wait*/) override { return pending; }
  int enlist() override { return pending; }
  void withdraw() override {}
};

}  // namespace

void fire_waker(Loop* loop, Task& task) {
  task.has_permit = task.was_woken = true;
  if (task.awaits_waker || is_pending_step(task)) loop->unpark(task);
}

void note_waker(Loop* loop, Task& task) {
  task.has_waker = true;
  if (loop != nullptr) count_wait_for_waker(*loop, task);
}

void count_wait_for_waker(Loop& loop, Task& step) {
  if (!step.has_waker || step.is_open_to_waker || !is_pending_step(step)) return;
  step.is_open_to_waker = true;
  ++loop.counts.open_waits;
}

}  // namespace xtc::core

using namespace xtc::core;

int xtc_task_waker(xtc_task_t* task, xtc_waker_t* out) {
  if (out == nullptr || is_stale_for_user(handle_from(task))) return XTC_E_INVAL;
  const int status = request(handle_from(task), RequestSlot::has_waker);
  if (status == XTC_OK) out->task = task;
  return status;
}

int xtc_waker_wake(const xtc_waker_t* waker) {
  if (waker == nullptr || waker->task == nullptr) return XTC_E_INVAL;
  request(handle_from(waker->task), RequestSlot::woken);  // which fails if the task has finished
  return XTC_OK;
}

xtc_case_t xtc_on_wake(void) { return make_case<WakerWait>(); }

int xtc_park(int64_t timeout) {
  if (current_fiber() == nullptr) return XTC_E_INVAL;
  if (timeout == 0) check_interrupt(*current_fiber());
  return wait_inline<WakerWait>(timeout);
}

int xtc_proc_sleep(int64_t ns) {
  if (current_fiber() == nullptr || ns < 0) return XTC_E_INVAL;
  if (ns == 0) {
    xtc_yield();
  } else {
    wait_inline<SleepWait>(ns);
  }
  return XTC_OK;
}
