// For checks of the C++ API.
#pragma once

#include <xtc/xtc.hpp>

#include <chrono>

#include "harness/guest/checks/support.hpp"
#include "harness/guest/checks/support/loop_thread.hpp"
#include "harness/guest/checks/support/thrown.hpp"

namespace xtc::guest {

using namespace std::chrono_literals;

// Both ends of a TCP connection on this machine.
struct Connection {
  Socket listener = Socket::listen("127.0.0.1", 0);
  Socket theirs = Socket::connect("127.0.0.1", listener.port());
  Socket ours = listener.accept();
};

// Enough turns for the fibers of this loop to reach their next waits.
inline void let_others_run() {
  for (int turn = 0; turn < 8; ++turn) yield();
}

inline Stackless<int> throw_after_yield() {
  co_await co::yield();
  throw 4;
}

}  // namespace xtc::guest
