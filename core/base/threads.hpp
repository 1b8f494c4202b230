// The library's own threads.
#pragma once

#include <thread>
#include <utility>

#ifndef _WIN32
#include <csignal>
#endif

namespace xtc::core {

// How many cores the process may run on; at least 1.
unsigned usable_cores();

#ifdef _WIN32
struct SignalMask {};
#else
using SignalMask = sigset_t;
#endif

// While it lives, threads that this one starts take no signal that was sent to the process. The
// program cannot set their masks, so it could not keep a signal for sigwait or signalfd.
class SignalsBlocked {
 public:
  SignalsBlocked();
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked();

  // That of the program's thread from which this one descends.
  SignalMask inherited_mask() const;

 private:
  SignalMask before_{};
};

// A child that is forked on this thread gets `mask`, or nothing short of SIGKILL could end it.
void keep_for_forks(const SignalMask& mask);

// The mask that was kept so, or null on the program's own threads.
const SignalMask* programs_mask();

// Throws as std::thread's constructor does.
template <class Body>
std::thread start_thread(Body body) {
  const SignalsBlocked blocked;
  return std::thread([mask = blocked.inherited_mask(), body = std::move(body)]() mutable {
    keep_for_forks(mask);
    body();
  });
}

}  // namespace xtc::core
