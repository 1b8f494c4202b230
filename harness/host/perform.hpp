// The work behind `run`, `verify` and `bench`.
#pragma once

#include "harness/host/selection/job.hpp"
#include "harness/report/model/report.hpp"

namespace xtc::host {

struct Outcome {
  report::Report report;
  Words refused;  // "mine on arm", for each switch that the user must mend before it builds there
};

// Throws a CommandError if it can run nothing. Whatever else goes wrong is in the report.
Outcome perform(const Job& job);

}  // namespace xtc::host
