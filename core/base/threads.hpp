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

// While it lives, threads that this one starts take no signal that was sent to the process. The
// program cannot set their masks, so it could not keep a signal for sigwait or signalfd.
class SignalsBlocked {
 public:
  SignalsBlocked();
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked();

#ifndef _WIN32
 private:
  sigset_t before_;
#endif
};

// The mask of the program's thread from which this one descends. A child that is forked on one of
// the library's threads gets it back, or nothing short of SIGKILL could end that child.
class ProgramsMask {
 public:
  ProgramsMask();
  ProgramsMask(const ProgramsMask&) = default;
  ~ProgramsMask();
  void keep_for_forks() const;

#ifndef _WIN32
 private:
  sigset_t mask_;
#endif
};

// Throws as std::thread's constructor does.
template <class Body>
std::thread start_thread(Body body) {
  const ProgramsMask mask;
  const SignalsBlocked blocked;
  return std::thread([mask, body = std::move(body)]() mutable {
    mask.keep_for_forks();
    body();
  });
}

}  // namespace xtc::core
