// A cancel is an ordinary C++ exception, which works on every target and inside other handlers.
// But a throw that meets a frame without unwind tables ends the program. So the stack is walked
// first, and if the walk does not get past run_body, a forced unwind goes as far as it can instead.
// So it does when there is no memory for the exception.
#include "core/scheduler/tasks/cancel.hpp"

#include <cxxabi.h>
#include <unwind.h>
#include <xtc/error.hpp>

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <string_view>
#include <typeinfo>

#include "core/scheduler/fibers/switching.hpp"
#include "core/scheduler/remote/routing.hpp"
#include "core/scheduler/tasks/deadlines.hpp"
#include "core/scheduler/thread_setup.hpp"
#include "core/scheduler/wait/wait.hpp"

namespace xtc::core {
namespace {

bool walk_reaches_body() {
  struct Walk {
    std::uintptr_t goal;
    bool reached;
  } walk{reinterpret_cast<std::uintptr_t>(current_loop()->thread.body_return_address), false};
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
// Without memory, it lies at the far end of the stack, which outlasts the frames. May be null.
_Unwind_Exception* make_forced(const Task& self) {
  if (auto* thrown = new (std::nothrow) _Unwind_Exception{}) return thrown;
  return substrate_owns_stacks ? nullptr : new (self.stack->base) _Unwind_Exception{};
}

void free_forced(_Unwind_Exception* thrown) {
  if (substrate_owns_stacks || static_cast<void*>(thrown) != current_task()->stack->base)
    delete thrown;
}

// The class parameter is a number, or in ARM's EHABI an array.
_Unwind_Reason_Code stop_at_last_frame(int, _Unwind_Action actions, auto, _Unwind_Exception* thrown,
                                       _Unwind_Context*, void* self) {
  if ((actions & _UA_END_OF_STACK) == 0) return _URC_NO_REASON;
  free_forced(thrown);
  abandon_frames(*current_loop(), *static_cast<Task*>(self));
}

void force_unwind(Task& self) {
  ++self.holds;  // a forced unwind does not count as an uncaught exception
  _Unwind_Exception* const thrown = make_forced(self);
  if (thrown == nullptr) return;
  thrown->exception_cleanup = [](_Unwind_Reason_Code, _Unwind_Exception* swallowed) {
    --current_task()->holds;
    // A rethrow raises it, and nothing lowers it.
    current_loop()->thread.exceptions->uncaught = 0;
    free_forced(swallowed);
  };
  _Unwind_ForcedUnwind(thrown, stop_at_last_frame, &self);
  free_forced(thrown);
}
#endif

// When malloc fails, the C++ runtime takes an exception from a small reserve, and aborts once that
// is empty. Any number of fibers may wait in mid-unwind, so only this many get one from there.
constexpr unsigned most_from_reserve = 64;
std::atomic<unsigned> thrown_from_reserve{0};

struct CancelledFromReserve : Cancelled {
  CancelledFromReserve() { ++thrown_from_reserve; }
  CancelledFromReserve(const CancelledFromReserve&) : CancelledFromReserve() {}
  ~CancelledFromReserve() { --thrown_from_reserve; }
};

bool may_throw() { return thrown_from_reserve < most_from_reserve || has_memory(); }

// Out of line, since the fiber may come back on another thread; see resumed_loop.
[[gnu::noinline]] void prepare_to_unwind(Task& self) {
  Loop& loop = *current_loop();
  const auto let_others_run = [&] {
    loop.ready.rotate(self);
    loop.turns.attend_at_next();
    suspend(loop, self);
  };
  // Code that swallows the exception and waits again would otherwise keep the thread for ever.
  if (self.has_unwound) let_others_run();
  // A forced unwind would end the whole fiber, so a timeout waits for its exception.
  while (!self.cancel_requested && !may_throw()) let_others_run();
  self.has_unwound = true;
}

std::terminate_handler earlier_terminate_handler = nullptr;

[[noreturn]] void explain_and_terminate() {
  const Task* fiber = current_fiber();
  const std::type_info* thrown = abi::__cxa_current_exception_type();
  if (fiber != nullptr && thrown != nullptr &&
      std::string_view(thrown->name()).find("recursive_init") != std::string_view::npos) {
    std::fputs(
        "xtc: a fiber waited inside a static variable's initialiser, and another reached that "
        "variable. Initialise it before the loop runs, or under an xtc::Mutex.\n",
        stderr);
  } else if (fiber != nullptr && fiber->has_unwound &&
             (thrown == nullptr || *thrown == typeid(Cancelled) ||
              *thrown == typeid(CancelledFromReserve))) {
    std::fputs(
        "xtc: a cancel or a timeout reached a destructor or another noexcept function. Put an "
        "xtc::CancelHold around the wait in it.\n",
        stderr);
  }
  std::fflush(stderr);  // which Windows buffers
  earlier_terminate_handler();
  std::abort();
}

}  // namespace

void explain_terminations() {
  [[maybe_unused]] static const bool is_installed = [] {
    earlier_terminate_handler = std::set_terminate(explain_and_terminate);
    return true;
  }();
}

bool is_forced_unwind() { return current_task()->cancel_requested && !std::current_exception(); }

void cancel(Loop* loop, Task& task) {
  if (task.state == Task::State::ended) return;
  task.cancel_requested = true;
  TaskPool::slot_of(task).set(RequestSlot::cancelled);
  if (task.state != Task::State::parked || task.holds != 0 || task.is_cleaning_up) return;
  // A fiber that is unwinding finds out for itself that it cannot be cancelled, and parks again.
  Waiter* const waiter = task.waiter();
  if (waiter != nullptr) waiter->give_up();
  // If it took a turn through the queue for each level of a tree, the tree could outgrow it.
  if (waiter != nullptr && waiter->kind() == WaitKind::group) return loop->queue_next(task);
  loop->unpark(task);
}

// While an exception is unwinding the task, a second one would end the program, so its destructors
// can wait undisturbed.
bool cancel_is_due(const Task& self) {
  return self.cancel_requested && self.holds == 0 && !self.is_cleaning_up && !self.is_owed_result &&
         current_loop()->thread.exceptions->uncaught == 0;
}

[[gnu::noinline]] bool find_interrupt(const Task* self) {
  return (self != nullptr && cancel_is_due(*self)) || expired_deadline(self) != nullptr;
}

void unwind(Task* self) {
  if (self != nullptr) prepare_to_unwind(*self);
  xtc_deadline_t* expired =
      self != nullptr && cancel_is_due(*self) ? nullptr : expired_deadline(self);
  if (expired != nullptr) expired->has_interrupted = 1;
  // In a defer, run_body is long gone, and the throw ends that defer alone.
  if (self == nullptr || self->is_cleaning_up || (may_throw() && walk_reaches_body())) {
    if (has_memory()) throw Cancelled{};
    throw CancelledFromReserve{};
  }
  force_unwind(*self);
  abandon_frames(*current_loop(), *self);
}

[[gnu::noinline]] std::intptr_t run_body(Loop& loop, Task& self) {
  loop.thread.body_return_address = __builtin_extract_return_addr(__builtin_return_address(0));
  try {
    return self.stack->function(self.argument);
  } catch (const Cancelled&) {
    self.status = XTC_E_ABORTED;
  } catch (...) {
    if (is_forced_unwind()) return 0;
    self.status = XTC_E_INTERNAL;
    report_exception("a fiber");
  }
  return 0;
}

}  // namespace xtc::core

using namespace xtc::core;

int xtc_cancel(xtc_task_t* task) {
  if (is_stale_for_user(handle_from(task))) return XTC_E_INVAL;
  return request(handle_from(task), RequestSlot::cancelled);
}

int xtc_cancelled(xtc_task_t* task) { return has_flag(task, RequestSlot::cancelled); }

int xtc_self_cancelled(void) {
  return current_task() != nullptr && current_task()->cancel_requested;
}

int xtc_cancel_due(void) { return find_interrupt(current_task()); }

int xtc_cancel_hold(void) {
  Task* self = current_task();
  if (self == nullptr) {
    if (plain_thread.extras.deadline == nullptr) return XTC_E_INVAL;
    ++plain_thread.holds;
    return XTC_OK;
  }
  if (self->holds >= INT16_MAX) return XTC_E_RANGE;
  ++self->holds;
  return XTC_OK;
}

int xtc_cancel_allow(void) {
  const auto allow = [](auto& holds) { return holds == 0 ? XTC_E_INVAL : (--holds, XTC_OK); };
  return current_task() != nullptr ? allow(current_task()->holds) : allow(plain_thread.holds);
}
