// Runs checks, several at a time, each in a process of its own.
#pragma once

#include <vector>

#include "harness/host/plan/run_plan.hpp"
#include "harness/report/model/report.hpp"

namespace xtc::host {

// Runs the checks that belong to a set of guests, once that is prepared. The rows are in the order
// of the subjects and then by name. `processors` is the target's share of the machine.
std::vector<report::Check> verify(const Job& job, TargetPlan& plan, GuestSet set,
                                  std::size_t processors);

}  // namespace xtc::host
