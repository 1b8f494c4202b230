// The work behind `run`, `verify` and `bench`.
#pragma once

#include "harness/host/selection/job.hpp"
#include "harness/report/model/report.hpp"

namespace xtc::host {

struct JobResult {
  report::Report report;
  Words refused;  // "mine on arm", for each switch that the user must mend before it builds there
};

// Throws a CommandError if it can run nothing. Whatever else goes wrong is in the report.
JobResult run_job(const Job& job);

}  // namespace xtc::host
