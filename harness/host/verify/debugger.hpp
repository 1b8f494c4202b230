// --gdb.
#pragma once

#include "harness/host/selection/job.hpp"
#include "harness/utility/error.hpp"

namespace xtc::host {

// Runs the one check that the job selects under a debugger.
Exit debug(const Job& job);

}  // namespace xtc::host
