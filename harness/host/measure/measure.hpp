// The second half of a job: counts and times the workloads.
#pragma once

#include "harness/host/plan/run_plan.hpp"
#include "harness/report/model/report.hpp"

namespace xtc::host {

// Adds the results and their warnings to `report`. What failed a check in it is not timed.
void measure(const Job& job, const std::vector<TargetPlan>& targets, report::Report& report);

}  // namespace xtc::host
