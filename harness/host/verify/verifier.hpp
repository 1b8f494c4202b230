// Runs checks, several at a time, each in a process of its own.
#pragma once

#include <vector>

#include "harness/host/plan/run_plan.hpp"
#include "harness/report/model/report.hpp"

namespace xtc::host {

// The rows of a prepared target, in the order of its contenders and then by name. `processors` is
// the target's share of the machine.
std::vector<report::Check> verify(const Job& job, const TargetPlan& plan, std::size_t processors);

}  // namespace xtc::host
