// The second half of a job: counts and times the workloads.
#pragma once

#include "harness/host/plan/lineup.hpp"
#include "harness/report/model/report.hpp"

namespace xtc::host {

// Adds the results and their warnings to `report`. What failed a check in it is not timed.
void measure(const Job& job, const std::vector<Team>& teams, report::Report& report);

}  // namespace xtc::host
