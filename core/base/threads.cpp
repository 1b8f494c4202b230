#include "core/base/threads.hpp"

#include <algorithm>
#include <optional>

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
SignalMask SignalsBlocked::inherited_mask() const { return before_; }
const SignalMask* programs_mask() { return nullptr; }
void keep_for_forks(const SignalMask& /*mask*/) {}
#else
namespace {

constinit thread_local std::optional<sigset_t> mask_for_forks;  // empty on the program's threads

[[maybe_unused]] const bool restores_masks = after_fork_in_child([] {
  if (const auto mask = std::exchange(mask_for_forks, std::nullopt))
    pthread_sigmask(SIG_SETMASK, &*mask, nullptr);
});

}  // namespace

void keep_for_forks(const SignalMask& mask) { mask_for_forks = mask; }

const SignalMask* programs_mask() { return mask_for_forks ? &*mask_for_forks : nullptr; }

SignalMask SignalsBlocked::inherited_mask() const { return mask_for_forks.value_or(before_); }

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
