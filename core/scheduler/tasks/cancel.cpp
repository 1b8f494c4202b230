// A cancel is an ordinary C++ exception, which works on every target and inside other handlers.
// But a throw that meets a frame without unwind tables ends the program. So the stack is walked
// first, and if the walk does not get past run_body, a forced unwind goes as far as it can instead.
#include "core/scheduler/tasks/cancel.hpp"

#include <unwind.h>
#include <xtc/error.hpp>

#include <cstdint>
#include <new>

#include "core/scheduler/fibers/switching.hpp"
#include "core/scheduler/mail/routing.hpp"

namespace xtc::core {
namespace {

bool walk_reaches_body() {
  struct Walk {
    std::uintptr_t goal;
    bool reached;
  } walk{reinterpret_cast<std::uintptr_t>(current_loop()->host.body_return_address), false};
  const auto step = [](_Unwind_Context* frame, void* user) {
    auto& self = *static_cast<Walk*>(user);
    self.reached = (_Unwind_GetIP(frame) | 1) == (self.goal | 1);  // bit 0 marks Thumb code
    return self.reached ? _URC_END_OF_STACK : _URC_NO_REASON;
  };
  _Unwind_Backtrace(step, &walk);
  return walk.reached;
}

#ifdef _WIN64
// Windows takes a frame without tables for a leaf, and unwinds on into garbage.
void force_unwind(Task&) {}
#else
// The class parameter is a number, or in ARM's EHABI an array.
_Unwind_Reason_Code stop_at_last_frame(int, _Unwind_Action actions, auto, _Unwind_Exception* thrown,
                                       _Unwind_Context*, void* self) {
  if ((actions & _UA_END_OF_STACK) == 0) return _URC_NO_REASON;
  delete thrown;
  abandon_frames(*current_loop(), *static_cast<Task*>(self));
}

void force_unwind(Task& self) {
  ++self.holds;  // a forced unwind does not count as an uncaught exception
  if (auto* thrown = new (std::nothrow) _Unwind_Exception{}) {
    thrown->exception_cleanup = [](_Unwind_Reason_Code, _Unwind_Exception* swallowed) {
      --current_task()->holds;
      current_loop()->host.exceptions->uncaught = 0;  // which a rethrow raises, and nothing lowers
      delete swallowed;
    };
    _Unwind_ForcedUnwind(thrown, stop_at_last_frame, &self);
    delete thrown;
  }
}
#endif

}  // namespace

int cancel(Loop* loop, Task& task) {
  if (task.state == Task::State::ended) return XTC_OK;
  task.cancel_requested = true;
  TaskPool::slot_of(task).set(TaskSlot::cancelled);
  // A fiber that cannot be cancelled yet finds that out for itself, and parks again.
  if (task.state == Task::State::parked && task.holds == 0) loop->unpark(task);
  return XTC_OK;
}

void unwind(Task& self) {
  // In a defer, run_body is long gone, and the throw ends that defer alone.
  if (self.is_cleaning_up || walk_reaches_body()) throw Cancelled{};
  force_unwind(self);
  abandon_frames(*current_loop(), self);
}

[[gnu::noinline]] std::intptr_t run_body(Loop& loop, Task& self) {
  loop.host.body_return_address = __builtin_extract_return_addr(__builtin_return_address(0));
  try {
    return self.stack->function(self.argument);
  } catch (const Cancelled&) {
    self.status = XTC_E_ABORTED;
  } catch (...) {
    self.status = XTC_E_INTERNAL;
    report_exception(self.is_process ? "a process" : "a fiber");
  }
  return 0;
}

}  // namespace xtc::core

using namespace xtc::core;

int xtc_cancel(xtc_task_t* task) {
  if (is_stale_for_user(handle_from(task))) return XTC_E_INVAL;
  return request<cancel>(handle_from(task), TaskSlot::cancelled);
}

int xtc_cancelled(xtc_task_t* task) { return has_flag(task, TaskSlot::cancelled); }

int xtc_cancel_due(void) { return current_task() != nullptr && cancel_is_due(*current_task()); }

int xtc_cancel_hold(void) {
  Task* self = current_task();
  if (self == nullptr) return XTC_E_INVAL;
  if (self->holds >= INT16_MAX) return XTC_E_RANGE;
  ++self->holds;
  return XTC_OK;
}

int xtc_cancel_allow(void) {
  Task* self = current_task();
  if (self == nullptr || self->holds == 0) return XTC_E_INVAL;
  --self->holds;
  return XTC_OK;
}
