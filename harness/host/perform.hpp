// The work behind `run`, `verify` and `bench`.
#pragma once

#include "harness/host/selection/job.hpp"
#include "harness/report/model/report.hpp"

namespace xtc::host {

// Throws a CommandError if it cannot start. What goes wrong later is in the report.
report::Report perform(const Job& job);

}  // namespace xtc::host
