#include "harness/host/watch/turnstile.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <deque>
#include <fstream>

#include "harness/host/system/descriptor.hpp"
#include "harness/host/system/words.hpp"
#include "harness/utility/error.hpp"

namespace xtc::host::watch {
namespace {

long cpu_ticks(pid_t thread) {
  std::string line;
  std::getline(std::ifstream(fmt::format("/proc/{0}/task/{0}/stat", thread)), line);
  const Words fields = split(line.substr(line.rfind(')') + 1), " ");
  return fields.size() > 12 ? std::stol(fields[11]) + std::stol(fields[12]) : 0;
}

// One thread has the turn. It gives it up when it enters a system call that is not the stub's own,
// and queues when it leaves the call. So whoever is in the stub is alone there, and no thread waits
// for another while it has the turn, unless it spins.
class Turnstile {
 public:
  explicit Turnstile(pid_t first) : runner_(first) {}

  void run() {
    sigset_t children;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    sigprocmask(SIG_BLOCK, &children, nullptr);
    for (;;) {
      int status = 0;
      const pid_t thread = waitpid(-1, &status, __WALL | (queue_.empty() ? 0 : WNOHANG));
      if (thread < 0 && errno != EINTR) return;
      if (thread > 0) on_event(thread, status);
      const timespec pause{0, 5'000'000};
      if (thread == 0 && sigtimedwait(&children, nullptr, &pause) < 0) preempt_if_spinning();
      if (runner_ == 0 && !queue_.empty()) {
        runner_ = queue_.front();
        queue_.pop_front();
        resume(runner_);
      }
    }
  }

 private:
  void on_event(pid_t thread, int status) {
    const bool was_preempted = thread == runner_ && std::exchange(preempting_, false);
    if (thread == runner_) ticks_ = -1;
    const int event = status >> 16;
    if (!WIFSTOPPED(status)) {
      std::erase(queue_, thread);
      if (thread == runner_) runner_ = 0;
    } else if (WSTOPSIG(status) == (SIGTRAP | 0x80)) {
      on_system_call(thread);
    } else if (event == PTRACE_EVENT_STOP && (was_preempted || thread != runner_)) {
      if (was_preempted) runner_ = 0;
      queue_.push_back(thread);
    } else if (event == PTRACE_EVENT_EXEC) {
      ptrace(PTRACE_DETACH, thread, 0, 0);
    } else {
      threaded_ = threaded_ || event == PTRACE_EVENT_CLONE;
      resume(thread, event == 0 ? WSTOPSIG(status) : 0);
    }
  }

  void on_system_call(pid_t thread) {
    __ptrace_syscall_info call{};
    ptrace(PTRACE_GET_SYSCALL_INFO, thread, sizeof call, &call);
    if (call.op == PTRACE_SYSCALL_INFO_ENTRY) {
      const std::uint64_t number = call.entry.nr;
      const int descriptor = static_cast<int>(call.entry.args[0]);
      if (socket_ < 0 && number == SYS_sendto) socket_ = descriptor;
      const bool is_talk = descriptor == socket_ &&
                           (number == SYS_read || number == SYS_sendto || number == SYS_recvfrom);
      const bool is_malloc = number == SYS_brk || number == SYS_mmap || number == SYS_mprotect;
      if (threaded_ && !is_talk && !is_malloc && thread == runner_) runner_ = 0;
    } else if (thread != runner_) {
      queue_.push_back(thread);
      return;
    }
    resume(thread);
  }

  // By its own processor time, since a thread that is merely slow may be inside the stub.
  void preempt_if_spinning() {
    const long now = cpu_ticks(runner_);
    if (ticks_ < 0) ticks_ = now;
    if (preempting_ || now < ticks_ + 2) return;
    preempting_ = true;
    ptrace(PTRACE_INTERRUPT, runner_, 0, 0);
  }

  void resume(pid_t thread, long signal = 0) const {
    ptrace(threaded_ || socket_ < 0 ? PTRACE_SYSCALL : PTRACE_CONT, thread, 0, signal);
  }

  pid_t runner_;
  std::deque<pid_t> queue_;
  int socket_ = -1;  // the stub's: the first that QEMU sends on
  bool threaded_ = false;
  bool preempting_ = false;
  long ticks_ = -1;  // the runner's, when it was first seen to go without a system call
};

}  // namespace

pid_t start_turnstile(pid_t qemu) {
  Pipe ready;
  int error = 0;
  const pid_t helper = fork();
  if (helper == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const long options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC;
    if (ptrace(PTRACE_SEIZE, qemu, 0, options) != 0 || ptrace(PTRACE_INTERRUPT, qemu, 0, 0) != 0) {
      error = errno;
    }
    if (write(ready.write.get(), &error, sizeof error) > 0 && error == 0) {
      closefrom(0);
      Turnstile(qemu).run();
    }
    _exit(0);
  }
  ready.write = {};
  if (helper < 0 || read(ready.read.get(), &error, sizeof error) < 0) error = errno;
  if (error != 0)
    throw InconclusiveError(std::string("cannot trace QEMU: ") + std::strerror(error));
  return helper;
}

}  // namespace xtc::host::watch
