#pragma once

#include <optional>

#include "harness/host/plan/plan.hpp"

namespace xtc::host {

// A workload's row while it is being filled.
struct Measured {
  explicit Measured(PlannedWorkload workload);

  protocol::RunWorkload request(std::uint64_t operations) const;

  // Runs `work` unless the row has failed already. A GuestFailure in it fails the row.
  void attempt(const Job& job, const std::function<void()>& work);

  PlannedWorkload planned;
  report::Result result;
  std::optional<report::Unmeasured> failure;
};

}  // namespace xtc::host
