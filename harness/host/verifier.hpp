// Runs checks, several at a time, each in a process of its own.
#pragma once

#include <vector>

#include "harness/host/plan.hpp"

namespace xtc::host {

// One row for each of `plan`, in its order.
std::vector<report::Check> verify(const Job& job, const std::vector<PlannedCheck>& plan,
                                  std::size_t workers);

report::Status to_status(protocol::Status status);

// The row for a verdict, after waivers and --strict.
report::Check conclude(const Job& job, const PlannedCheck& check, const protocol::Verdict& verdict);

protocol::RunCheck request_for(const Job& job, const PlannedCheck& check);

}  // namespace xtc::host
