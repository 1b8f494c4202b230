// From a planned check to the request for it, and from its verdict to the report's row.
#pragma once

#include "harness/host/verify/waiving.hpp"

namespace xtc::host {

protocol::RunCheck request_for(const Job& job, const PlannedCheck& check);

// The row for a verdict, after waivers and --strict.
report::Check conclude(const Job& job, const PlannedCheck& check, const CheckResult& result);

struct Leniency {
  bool waived;
  bool strict;
};
report::Check conclude(const report::Key& key, const CheckResult& result, Leniency leniency,
                       const std::string& rerun);

}  // namespace xtc::host
