#include "core/base/threads.hpp"

#include <algorithm>

#include "core/base/lifetime.hpp"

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
ProgramsMask::ProgramsMask() = default;
ProgramsMask::~ProgramsMask() = default;
void ProgramsMask::keep_for_forks() const {}
#else
namespace {

constinit thread_local const sigset_t* mask_for_forks = nullptr;  // null on the program's threads

[[maybe_unused]] const bool restores_masks = after_fork_in_child([] {
  if (const sigset_t* mask = std::exchange(mask_for_forks, nullptr))
    pthread_sigmask(SIG_SETMASK, mask, nullptr);
});

}  // namespace

ProgramsMask::ProgramsMask() {
  pthread_sigmask(SIG_BLOCK, nullptr, &mask_);
  if (mask_for_forks != nullptr) mask_ = *mask_for_forks;
}

ProgramsMask::~ProgramsMask() {
  if (mask_for_forks == &mask_) mask_for_forks = nullptr;
}

void ProgramsMask::keep_for_forks() const { mask_for_forks = &mask_; }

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
