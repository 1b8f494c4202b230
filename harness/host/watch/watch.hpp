// Judges the context switch inside a program, while the program runs.
#pragma once

#include "harness/host/watch/request.hpp"
#include "harness/report/model/report.hpp"

namespace xtc::host::watch {

struct Watched {
  report::Report report;
  std::string account;  // what was seen, what was not judged, and how the program ended
  std::string trouble;  // why a report without a failure is still no answer; empty if it is one
};

Watched watch(const Request& request);

}  // namespace xtc::host::watch
