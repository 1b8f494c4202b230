// A task's wait for a call on the blocking pool.
#pragma once

#include <cerrno>

#include "core/base/exceptions.hpp"
#include "core/scheduler/wait/selection.hpp"
#include "core/threads/blocking_pool.hpp"

namespace xtc::core {

class BlockingWait : public Wait, BlockingJob {
 public:
  BlockingWait(int (*function)(void*), void* argument, int* result)
      : function_(function), argument_(argument), result_(result) {}

  int attempt(bool /*will_wait*/) override {
    if (function_ == nullptr || !is_alone(*this)) return XTC_E_INVAL;
    if (waiter->thread() != nullptr && current_loop() == nullptr) run();
    if (!has_run_) return pending;
    errno = error_number_;
    if (!has_returned_) return XTC_E_INTERNAL;
    if (result_ != nullptr) *result_ = value_;
    return XTC_OK;
  }

  int enlist() override {
    waiter->describe(WaitKind::blocking_call, reinterpret_cast<std::uintptr_t>(function_), true);
    const int submitted = submit();
    is_submitted_ = submitted == XTC_OK;
    return is_submitted_ ? pending : submitted;
  }

  // A call that has begun may be using the task's memory.
  bool may_withdraw() override { return !is_submitted_ || take_back(); }
  void withdraw() override { is_submitted_ = false; }

 private:
  void run() override {
    errno = error_number_;
    has_returned_ = call_contained("a blocking call", [&] { value_ = function_(argument_); });
    error_number_ = errno;
    has_run_ = true;
  }

  void finish() override {
    waiter->claim_regardless(*this);
    waiter->wake();
  }

  int (*function_)(void*);
  void* argument_;
  int* result_;
  int value_ = 0;
  int error_number_ = errno;
  bool is_submitted_ = false;
  bool has_run_ = false;
  bool has_returned_ = false;
};

}  // namespace xtc::core
