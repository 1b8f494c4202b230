// One request on its way to an end: try, wait, try again. Fibers, step tasks and plain threads
// differ only in how they wait between tries (drivers.cpp).
//
// Bytes move to and from the caller's buffer only inside advance(), or in a send that the
// destructor settles. So an operation that is abandoned has lost nothing and lent nothing.
#pragma once

#include <xtc_io.h>

#include <optional>

#include "core/base/clock.hpp"
#include "core/io/socket.hpp"
#include "core/poller/courier.hpp"
#include "core/reactor/reactor.hpp"
#include "core/scheduler/loop.hpp"

namespace xtc::core {

class Operation {
 public:
  // From advance(): wait until the task is woken or wake_time() has come, then call again.
  static constexpr int still_pending = XTC_TASK_PENDING;

  // Also clears the request's results.
  static bool is_valid(xtc_io_request_t& request);

  // With a task, waits are armed to wake it. Without, the caller waits for fd() and interest().
  Operation(xtc_io_request_t& request, Task* task) : request_(request), task_(task) {}
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;
  ~Operation();

  int advance();
  void wake() { loop_->wake(*task_); }

  Deadline wake_time() const { return nap_until_ != never ? nap_until_ : deadline_; }
  int fd() const { return descriptor_.fd; }
  // 0 if there is only a time to wait for.
  uint32_t interest() const;

 private:
  int locate();
  bool has_been_closed() const;
  bool expects_bytes_by_next_turn();
  int begin_wait(bool for_turn_only);

  int attempt(bool will_wait);
  int read(bool will_wait);
  int write(bool will_wait);
  int collect_parcel();
  int accept();
  int connect();
  int dial();

  xtc_io_request_t& request_;
  Task* task_;
  Loop* loop_ = current_loop();
  Socket* socket_ = nullptr;  // Found anew by each advance(), since it may have been closed.
  system::Descriptor descriptor_;
  FdWait wait_;

  Deadline deadline_ = never;
  Deadline nap_until_ = never;
  // Which file a raw descriptor meant when the first wait began.
  uint64_t identity_ = 0;
  uint32_t incarnation_ = 0;
  bool has_waited_ = false;
  bool guessing_ = false;  // It waits only for the next turn, on the socket's forecast.

  bool started_ = false;  // A connect is under way, or a write has been tried.
  int dialed_ = -1;       // A socket of our own making, until it is handed over.
  std::optional<Parcel> parcel_;
};

}  // namespace xtc::core
