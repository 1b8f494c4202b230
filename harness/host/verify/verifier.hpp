// Runs checks, several at a time, each in a process of its own.
#pragma once

#include <vector>

#include "harness/host/plan/lineup.hpp"
#include "harness/report/model/report.hpp"

namespace xtc::host {

// The rows of a prepared team, in the order of its contenders and then by name. `processors` is the
// team's share of the machine.
std::vector<report::Check> verify(const Job& job, const Team& team, std::size_t processors);

}  // namespace xtc::host
