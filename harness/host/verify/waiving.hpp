// Waivers by register, the waiver that would accept a failure, and waivers that waive nothing.
#pragma once

#include <functional>

#include "harness/host/plan/plan.hpp"
#include "harness/host/plan/run_plan.hpp"

namespace xtc::host {

struct CheckResult {
  protocol::Verdict verdict;
  std::optional<protocol::CrashSite> crash = {};
  std::string last_words = {};    // what it printed before that crash, if the verdict lacks it
  bool registers_waived = false;  // it failed, but only for registers that the user has waived
  Words registers_to_waive = {};  // with these waived as well, it would not have failed
};

// A check may stop at its first finding, or have others beside its lost registers. So only a run
// that passes over those registers shows whether they are all that is wrong. `run` takes them.
CheckResult run_with_register_waivers(const Job& job, const PlannedCheck& check,
                                      const std::function<CheckResult(const Words&)>& run);

// Whether a waiver covers all that the check may find.
bool is_waived_whole(const Job& job, const PlannedCheck& check);

bool waives_register(const std::vector<Waiver>& waivers, const std::string& check,
                     const std::string& name);
bool may_have_used(const Waiver& waiver, const report::Check& row);
std::string unused_waiver_warning(const std::string& waiver, const Words& targets);

// A warning for each waiver whose checks ran and did not need it on any target.
Words unused_waiver_warnings(const Job& job, const std::vector<TargetPlan>& targets,
                             const std::vector<report::Check>& rows);

}  // namespace xtc::host
