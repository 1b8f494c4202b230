// --gdb.
#pragma once

#include "harness/host/selection/job.hpp"
#include "harness/report/base/error.hpp"

namespace xtc::host {

// Runs the one check that the job selects under a debugger.
report::Exit debug(const Job& job);

}  // namespace xtc::host
