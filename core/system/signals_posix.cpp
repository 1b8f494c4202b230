// A handler, since signalfd and sigwait need every thread of the program to block the signal. A
// handler may take no lock, so it only counts, and writes to a pipe that a thread of ours reads.
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <exception>

#include "core/base/threads.hpp"
#include "core/system/signals.hpp"
#include "xtc.h"

namespace xtc::core::signals {
namespace {

struct Caught {
  std::atomic<int> is_caught;  // g++ 12 cannot exchange a byte on RISC-V
  struct sigaction earlier;
};
Caught caught[largest + 1];

int pipe_in = -1;
std::atomic<int> pipe_out{-1};
std::atomic<pid_t> owner{0};

void nudge() {
  // A full pipe will wake the thread just as well.
  [[maybe_unused]] const ssize_t written = write(pipe_out, "", 1);
}

void on_signal(int number) {
  const int error = errno;
  if (getpid() == owner) {
    ++arrived[number];
    nudge();
  } else {
    // A child that has only just been forked.
    sigaction(number, &caught[number].earlier, nullptr);
    raise(number);
  }
  errno = error;
}

// ThreadSanitizer puts off a signal's handler while its thread is in read, but not in poll.
bool await_nudge(int from) {
  pollfd pipe{from, POLLIN, 0};
  char bytes[64];
  return poll(&pipe, 1, -1) < 0 || read(from, bytes, sizeof bytes) > 0 || errno == EINTR;
}

// It takes the caught signals itself, in case the program has blocked them in all other threads.
void relay(int from, void (*announce)()) {
  for (Admission admission(true); await_nudge(from); announce()) admission.update();
}

void change_mask(int how, const std::bitset<largest + 1>& numbers) {
  if (numbers.none()) return;
  sigset_t set;
  sigemptyset(&set);
  for (int number = 1; number <= largest; ++number) {
    if (numbers[number]) sigaddset(&set, number);
  }
  pthread_sigmask(how, &set, nullptr);
}

void close_pipe() {
  close(pipe_in);
  close(pipe_out.exchange(-1));
}

int start_relay(void (*announce)()) {
  int ends[2];
  if (pipe(ends) != 0) return XTC_E_RESOURCE;
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  fcntl(ends[1], F_SETFL, O_NONBLOCK);
  pipe_in = ends[0];
  pipe_out = ends[1];
  owner = getpid();
  try {
    start_thread([from = ends[0], announce] { relay(from, announce); }).detach();
  } catch (const std::exception&) {
    close_pipe();
    return XTC_E_RESOURCE;
  }
  return XTC_OK;
}

}  // namespace

void Admission::follow_changes() {
  changes_seen_ = changes;
  std::bitset<largest + 1> wanted;
  const sigset_t* const blocked = even_if_blocked_ ? nullptr : programs_mask();
  for (int number = 1; number <= largest; ++number) {
    wanted[number] =
        caught[number].is_caught != 0 && (blocked == nullptr || sigismember(blocked, number) == 0);
  }
  change_mask(SIG_BLOCK, admitted_ & ~wanted);
  change_mask(SIG_UNBLOCK, wanted & ~admitted_);
  admitted_ = wanted;
}

Admission::~Admission() {
  update();
  change_mask(SIG_BLOCK, admitted_);
}

bool can_be_caught(int number) {
  // A handler that returns from a fault would only meet it again.
  for (const int refused : {SIGKILL, SIGSTOP, SIGSEGV, SIGBUS, SIGILL, SIGFPE}) {
    if (number == refused) return false;
  }
  struct sigaction present{};
  return number > 0 && number <= largest && sigaction(number, nullptr, &present) == 0;
}

int start_catching(int number, void (*announce)()) {
  if (caught[number].is_caught) return XTC_OK;
  if (const int status = pipe_out < 0 ? start_relay(announce) : XTC_OK; status != XTC_OK)
    return status;
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART | SA_ONSTACK;  // a fiber's stack may have no room for it
  sigemptyset(&action.sa_mask);
  if (sigaction(number, &action, &caught[number].earlier) != 0) return XTC_E_INVAL;
  caught[number].is_caught = 1;
  ++changes;
  nudge();
  return XTC_OK;
}

int stop_catching(int number) {
  if (!caught[number].is_caught.exchange(0)) return XTC_OK;
  sigaction(number, &caught[number].earlier, nullptr);
  ++changes;
  nudge();
  return XTC_OK;
}

void reset_in_child() {
  if (pipe_out < 0) return;
  close_pipe();
  for (int number = 1; number <= largest; ++number) {
    stop_catching(number);
    arrived[number] = 0;
  }
}

}  // namespace xtc::core::signals
