// Exact instructions per operation, from QEMU's trace. The host's guests run under QEMU for it too.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/host/measure/measured.hpp"

namespace xtc::host {

// Why this row can have no count; empty if it can.
std::string why_not_countable(const PlannedWorkload& workload);

void count_instructions(const Job& job, std::vector<Measured>& rows);

// Reads the log of `qemu -singlestep -d exec,nochain,strace`, a piece at a time.
class TraceCounter {
 public:
  // Consumes the whole lines, and returns those that are not QEMU's.
  std::string take(std::string& log);

  // Up to the guest's last look at the clock. What follows prints the time, in more or fewer
  // digits.
  std::uint64_t instructions() const { return at_last_clock_; }

 private:
  std::uint64_t executed_ = 0;
  std::uint64_t at_last_clock_ = 0;
};

}  // namespace xtc::host
