#include "harness/host/watch/thread_serialiser.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <chrono>
#include <csignal>
#include <cstring>
#include <deque>
#include <optional>

#include "harness/host/system/interrupt.hpp"
#include "harness/utility/error.hpp"

namespace xtc::host::watch {
namespace {

void reply(int descriptor, int error) {
  if (write(descriptor, &error, sizeof error) < 0) _exit(0);
}

using std::chrono::nanoseconds;

nanoseconds cpu_time(pid_t process) {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(process, &clock) == 0) clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + nanoseconds(time.tv_nsec);
}

// One thread has the turn. It gives it up when it enters a system call that is not the stub's own,
// and queues when it leaves the call. So whoever is in the stub is alone there, and no thread waits
// for another while it has the turn, unless it spins.
class Scheduler {
 public:
  Scheduler(pid_t first, int replies) : process_(first), running_(first), replies_(replies) {}

  void run() {
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, SIGUSR1);
    sigprocmask(SIG_BLOCK, &awaited, nullptr);
    reply(replies_, 0);
    for (;;) {
      int status = 0;
      const pid_t thread = waitpid(-1, &status, __WALL | WNOHANG);
      if (thread < 0) return;
      if (thread > 0) {
        on_event(thread, status);
      } else {
        const timespec pause{0, slice.count()};
        const int signal = sigtimedwait(&awaited, nullptr, queue_.empty() ? nullptr : &pause);
        if (signal == SIGUSR1) end_talk();
        if (signal < 0 && running_ != 0 && !talking_) preempt_if_spinning();
      }
      if (running_ == 0 && !queue_.empty()) {
        running_ = queue_.front();
        queue_.pop_front();
        resume(running_);
      }
    }
  }

 private:
  void on_event(pid_t thread, int status) {
    const bool was_preempted = thread == running_ && std::exchange(preempting_, false);
    if (thread == running_) quiet_since_.reset();
    const int event = status >> 16;
    if (!WIFSTOPPED(status)) {
      std::erase(queue_, thread);
      if (thread == running_) running_ = 0;
    } else if (WSTOPSIG(status) == (SIGTRAP | 0x80)) {
      on_system_call(thread);
    } else if (event == PTRACE_EVENT_STOP && (was_preempted || thread != running_)) {
      if (was_preempted) running_ = 0;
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
      // A packet, and not the one byte that acknowledges a request to run.
      if (is_talk && number == SYS_sendto && call.entry.args[2] > 1) talking_ = true;
      const bool is_malloc = number == SYS_brk || number == SYS_mmap || number == SYS_mprotect;
      if (threaded_ && !is_talk && !is_malloc && thread == running_) running_ = 0;
    } else if (thread != running_) {
      queue_.push_back(thread);
      return;
    }
    resume(thread);
  }

  void end_talk() {
    if (std::exchange(talking_, false) && threaded_ &&
        ptrace(PTRACE_INTERRUPT, running_, 0, 0) == 0) {
      int status = 0;
      if (waitpid(running_, &status, __WALL) > 0) on_event(running_, status);
    }
    reply(replies_, 0);
  }

  // By processor time, since a thread that is merely slow may be about to enter the stub.
  void preempt_if_spinning() {
    const nanoseconds now = cpu_time(process_);
    if (!quiet_since_) quiet_since_ = now;
    if (preempting_ || now - *quiet_since_ < slice) return;
    preempting_ = true;
    ptrace(PTRACE_INTERRUPT, running_, 0, 0);
  }

  void resume(pid_t thread, long signal = 0) const {
    const bool is_followed = socket_ < 0 || (threaded_ && (!talking_ || thread != running_));
    ptrace(is_followed ? PTRACE_SYSCALL : PTRACE_CONT, thread, 0, signal);
  }

  static constexpr nanoseconds slice = std::chrono::milliseconds(1);

  pid_t process_;
  pid_t running_;
  int replies_;
  std::deque<pid_t> queue_;
  int socket_ = -1;  // the stub's: the first that QEMU sends on
  bool threaded_ = false;
  bool talking_ = false;  // running_ is in the stub, where its calls are too many to stop at
  bool preempting_ = false;
  std::optional<nanoseconds> quiet_since_;  // when running_ was first seen to make no system call
};

}  // namespace

ThreadSerialiser::ThreadSerialiser(pid_t qemu) {
  Pipe replies;
  helper_ = fork();
  if (helper_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const int descriptor = dup2(replies.write.get(), 0);
    closefrom(1);
    const long options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC;
    if (ptrace(PTRACE_SEIZE, qemu, 0, options) == 0 && ptrace(PTRACE_INTERRUPT, qemu, 0, 0) == 0) {
      Scheduler(qemu, descriptor).run();
    } else {
      reply(descriptor, errno);
    }
    _exit(0);
  }
  replies_ = std::move(replies.read);
  int error = errno;
  replies.write = {};
  if (read(replies_.get(), &error, sizeof error) > 0 && error == 0) return;
  throw InconclusiveError(std::string("cannot trace QEMU: ") + std::strerror(error));
}

void ThreadSerialiser::expect_resumption() const {
  int error = 0;
  if (kill(helper_, SIGUSR1) != 0 || read(replies_.get(), &error, sizeof error) < 0)
    throw_if_interrupted();
}

}  // namespace xtc::host::watch
