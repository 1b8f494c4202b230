// QEMU's user-mode stub does not stop a program's other threads, and has no lock: two threads that
// stop at once garble each other's packets. So a helper process lets one thread run at a time.
#pragma once

#include <sys/types.h>

#include "harness/host/system/descriptor.hpp"

namespace xtc::host::watch {

class ThreadSerialiser {
 public:
  // `qemu` must be waiting for its first packet. The helper ends when `qemu` does, and costs the
  // program nothing until it has a second thread.
  explicit ThreadSerialiser(pid_t qemu);

  pid_t helper() const { return helper_; }
  // Must come before each request that lets the program run.
  void expect_resumption() const;

 private:
  pid_t helper_ = -1;
  Descriptor replies_;
};

}  // namespace xtc::host::watch
