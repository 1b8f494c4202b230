// Takes the samples. Nothing else of ours runs meanwhile.
//
// One sample comes from one fresh guest process, so that the spread of a row includes the luck of
// address layout and placement. In a round, the processes of all substrates of a workload are alive
// together and take turns in short slices, so that drift hits them alike. Rounds are the outer
// loop, so that a disturbance spoils a sample or two of every row and not all of one.
#pragma once

#include <vector>

#include "harness/host/measure/measured.hpp"

namespace xtc::host {

void time_workloads(const Job& job, std::vector<Measured>& rows);

}  // namespace xtc::host
