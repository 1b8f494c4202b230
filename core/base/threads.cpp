#include "core/base/threads.hpp"

#include <algorithm>

#ifndef _WIN32
#include <pthread.h>
#include <sched.h>
#endif

namespace xtc::core {

unsigned usable_cores() {
#ifdef __linux__
  cpu_set_t allowed[8];  // the kernel refuses a set that is smaller than its own
  if (sched_getaffinity(0, sizeof allowed, allowed) == 0) {
    return static_cast<unsigned>(CPU_COUNT_S(sizeof allowed, allowed));
  }
#endif
  return std::max(std::thread::hardware_concurrency(), 1U);
}

#ifdef _WIN32
SignalsBlocked::SignalsBlocked() = default;
SignalsBlocked::~SignalsBlocked() = default;
#else
SignalsBlocked::SignalsBlocked() {
  sigset_t blocked;
  sigfillset(&blocked);
  // A profiler's, and those that a thread brings on itself.
  for (const int signal :
       {SIGPROF, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS, SIGABRT, SIGPIPE, SIGXFSZ}) {
    sigdelset(&blocked, signal);
  }
  pthread_sigmask(SIG_BLOCK, &blocked, &before_);
}

SignalsBlocked::~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }
#endif

}  // namespace xtc::core
