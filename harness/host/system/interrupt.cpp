#include "harness/host/system/interrupt.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <atomic>
#include <csignal>
#include <cstdlib>

namespace xtc::host {
namespace {

std::atomic<int> caught{0};
std::atomic<int> descriptor{-1};

void note_signal(int number) {
  caught = number;
  eventfd_write(descriptor, 1);
}

// Adopts its children's orphans and reaps them, as the first process of a container may not.
struct Reaper {
  Reaper() { prctl(PR_SET_CHILD_SUBREAPER, 1); }
  ~Reaper() {
    while (waitpid(-1, nullptr, WNOHANG) > 0) {
    }
  }
};

}  // namespace

int run_interruptibly(const std::function<int()>& work) {
  descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  std::signal(SIGINT, note_signal);
  std::signal(SIGTERM, note_signal);
  if (std::signal(SIGHUP, note_signal) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // under nohup
  // Writing to a guest that has died is an ordinary event.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on file size is then an error like a full disk
  // A parent that ignores this would have the kernel discard our children's exit statuses.
  std::signal(SIGCHLD, SIG_DFL);
  try {
    const Reaper reaper;
    const int status = work();
    if (caught == 0) return status;
  } catch (...) {
    if (caught == 0) throw;
  }
  std::signal(caught, SIG_DFL);
  std::raise(caught);
  std::_Exit(128 + caught);  // the first process of a container ignores its own signals
}

int interrupt_descriptor() { return descriptor; }

bool was_interrupted() { return caught != 0; }

void throw_if_interrupted() {
  if (caught != 0) throw Interrupted{};
}

void sleep_interruptibly(std::chrono::milliseconds time) {
  pollfd watched{descriptor, POLLIN, 0};
  poll(&watched, 1, static_cast<int>(time.count()));
  throw_if_interrupted();
}

}  // namespace xtc::host
