// Runs the functions of callers.h in two contexts, and sees what comes back changed.
#pragma once

#include <string>
#include <vector>

#include "harness/guest/abi/inlined/interface.h"

namespace xtc::guest::abi {

// Null unless the guest has a switch that was inlined.
const xtc_inlined_switch* inlined_switch();

struct Changes {
  bool any = false;
  std::vector<std::string> registers;  // where the compiler's notes name them
};

// Runs every caller that keeps this. One that goes astray ends the check.
Changes run_callers(xtci_keeps kept);

}  // namespace xtc::guest::abi
