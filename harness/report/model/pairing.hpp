#pragma once

#include <string>

#include "harness/report/model/report.hpp"

namespace xtc::report {

// Sets `against` on each result that was timed in the same rounds as one of `substrate`: the one on
// the same poller, or else the first, since a peer brings a poller of its own.
void pair_against(Report& report, const std::string& substrate);

}  // namespace xtc::report
