// The three ways to wait between an operation's tries.
#include "core/io/drivers.hpp"

#include "core/io/operation.hpp"
#include "core/scheduler/blocks.hpp"
#include "core/scheduler/fibers/park.hpp"

namespace xtc::core {
namespace {

int64_t time_left(const Operation& operation) {
  return operation.wake_time() == never ? -1 : std::max<int64_t>(operation.wake_time() - now(), 0);
}

int perform_in_fiber(xtc_io_request_t& request, Task& self) {
  if (request.timeout_ns != 0 && cancel_is_due(self)) return XTC_E_ABORTED;
  Operation operation(request, &self);
  for (;;) {
    const int status = operation.advance();
    if (status != Operation::still_pending) return status;
    if (park(self, operation.wake_time()) == Wake::cancelled) return XTC_E_ABORTED;
  }
}

[[gnu::noinline]] int perform_in_thread(xtc_io_request_t& request) {
  Operation operation(request, nullptr);
  for (;;) {
    int status = operation.advance();
    if (status != Operation::still_pending) return status;
    const int64_t timeout = time_left(operation);
    status = operation.interest() == 0
                 ? xtc_sleep_ns(timeout)
                 : system::block_until_ready(operation.fd(), operation.interest(), timeout);
    if (status == XTC_E_IO) return status;
  }
}

// It has a timer of its own, since one step may have several requests and the task has only one.
struct StepOperation {
  StepOperation(xtc_io_request_t& request, Task& task) : operation(request, &task) {}
  ~StepOperation() { stop_timer(); }

  int step() {
    stop_timer();
    const int status = operation.advance();
    if (status != Operation::still_pending || operation.wake_time() == never) return status;
    const auto wake = [](void* self) { static_cast<Operation*>(self)->wake(); };
    const int timing =
        xtc_timer_set(current_loop(), time_left(operation), wake, &operation, &timer);
    return timing == XTC_OK ? status : timing;
  }

  void stop_timer() {
    if (timer != nullptr) xtc_timer_cancel(std::exchange(timer, nullptr));
  }

  Operation operation;
  xtc_timer_t* timer = nullptr;
};

}  // namespace

int perform(xtc_io_request_t& request) {
  if (!Operation::is_valid(request)) return XTC_E_INVAL;
  if (Task* self = current_fiber()) [[likely]] {
    // The operation is over before the unwinding starts, however far that gets.
    const int status = perform_in_fiber(request, *self);
    if (status == XTC_E_ABORTED) unwind(*self);
    return status;
  }
  // Blocking in a step or a timer's callback would stop the whole loop.
  if (current_loop() != nullptr && request.timeout_ns != 0) return XTC_E_INVAL;
  return perform_in_thread(request);
}

}  // namespace xtc::core

using namespace xtc::core;

int xtc_io_step(xtc_task_t* self, xtc_io_request_t* request) {
  Task* task = current_task();
  if (request == nullptr || task == nullptr || task->is_fiber() || self != xtc_task_current()) {
    return XTC_E_INVAL;
  }
  if (request->pending == nullptr) {
    if (!Operation::is_valid(*request)) return XTC_E_INVAL;
    request->pending = new_block<StepOperation>(*request, *task);
    if (request->pending == nullptr) return XTC_E_NOMEM;
  }
  const int status = static_cast<StepOperation*>(request->pending)->step();
  if (status != Operation::still_pending) xtc_io_abandon(request);
  return status;
}

void xtc_io_abandon(xtc_io_request_t* request) {
  if (request == nullptr || request->pending == nullptr) return;
  const int error = errno;
  delete_block(static_cast<StepOperation*>(std::exchange(request->pending, nullptr)));
  errno = error;
}
