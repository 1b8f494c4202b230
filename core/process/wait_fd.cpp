// A fiber's wait for a descriptor, which in a process its mailbox ends too.
#include "core/process/process.hpp"
#include "core/scheduler/fibers/park.hpp"

using namespace xtc::core;

int xtc_proc_wait_fd(int fd, uint32_t interest, int64_t timeout, uint32_t* revents) {
  Task* self = current_fiber();
  if (self == nullptr || revents == nullptr) return XTC_E_INVAL;
  check_cancel(*self);
  *revents = 0;
  Reactor& reactor = current_loop()->reactor();
  FdWait wait;
  const int status = arm_for(*self, wait, fd, interest & ~(XTC_WAIT_MAILBOX | XTC_WAIT_TIMEOUT));
  if (status != XTC_OK) return status;

  Process* process = process_of(self);
  const auto has_mail = [&] { return process != nullptr && process->first != nullptr; };
  if (timeout == 0 || has_mail()) {
    current_loop()->open_letters();
    reactor.poll(0);
  } else {
    if (process != nullptr) process->awaits_mail = true;
    park(*self, deadline_after(timeout));
    if (process != nullptr) process->awaits_mail = false;
  }
  reactor.disarm(wait);
  check_cancel(*self);

  *revents = wait.revents | (has_mail() ? XTC_WAIT_MAILBOX : 0);
  if (*revents != 0) return XTC_OK;
  *revents = XTC_WAIT_TIMEOUT;
  return XTC_E_AGAIN;
}
