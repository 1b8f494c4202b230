// Picks the steps of a switch out of all the traps of one run of the probe.
#pragma once

#include "harness/guest/abi/system/system.hpp"

namespace xtc::guest::abi {

class StepFilter {
 public:
  // False for the instructions that lead up to the switch.
  bool admit(Word pc, const StepObserver& observer) {
    if (steps_ == 0 && pc != first_instruction(xtc_probe_departure.pc)) return false;
    finished_ = ++steps_ >= observer.step_limit() || is_in_probe(pc);
    return true;
  }

  bool finished(const StepObserver& observer) const { return finished_ || !observer.wants_steps(); }

 private:
  int steps_ = 0;
  bool finished_ = false;
};

}  // namespace xtc::guest::abi
