#pragma once

#include "harness/host/plan/plan.hpp"

namespace xtc::host {

// The command that runs this row alone.
std::string rerun_command(const Job& job, const PlannedCheck& check);
std::string rerun_command(const Job& job, const PlannedWorkload& workload);
std::string rerun_command(const Job& job, const Subject& subject);

}  // namespace xtc::host
