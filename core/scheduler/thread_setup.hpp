// What the library keeps for each thread that it is used on.
#pragma once

#include "core/scheduler/loop.hpp"

namespace xtc::core {

// A plain thread's counterpart to the members of a Task.
struct PlainThread {
  Extras extras;
  unsigned holds = 0;
  unsigned busy = 0;  // see BusyThread
};

XTC_FAST_THREAD_LOCAL extern constinit thread_local PlainThread plain_thread;

// Readies the process and the thread for fibers, and arranges for the thread's clean-up. False if
// memory is short; fibers can run all the same, but a stack overflow is then not explained.
bool prepare_thread();

// Marks a thread that is running a loop or a blocking call. If it exits meanwhile, then exit() was
// called: see is_exiting_midway.
class BusyThread {
 public:
  BusyThread() : count_(plain_thread.busy) { ++count_; }
  BusyThread(const BusyThread&) = delete;
  BusyThread& operator=(const BusyThread&) = delete;
  ~BusyThread() { --count_; }

 private:
  unsigned& count_;
};

// Whether a small allocation would succeed now. For calls that abort if it does not.
bool has_memory();

}  // namespace xtc::core
