#include "harness/host/measure/measure.hpp"

#include <algorithm>

#include "harness/host/measure/instructions.hpp"
#include "harness/host/measure/noise.hpp"
#include "harness/host/measure/timing.hpp"
#include "harness/host/selection/names.hpp"
#include "harness/report/model/pairing.hpp"

namespace xtc::host {
namespace {

using report::Report;
using report::Status;

bool failed_a_check(const SubjectPlan& subject, const Report& report) {
  return std::ranges::any_of(report.checks, [&](const report::Check& check) {
    const bool its_own =
        check.key.substrate == subject.substrate ||
        (subject.substrate == stackless_substrate && matches("stackless/*", check.key.name));
    return its_own && check.key.target == subject.target->name &&
           (check.status == Status::fail || check.status == Status::error);
  });
}

std::vector<Measured> plan_measurements(const Job& job, const std::vector<TargetPlan>& targets,
                                        const Report& report) {
  std::vector<Measured> rows;
  for (const TargetPlan& plan : targets) {
    for (const SubjectPlan& subject : plan.subjects) {
      const bool failed = failed_a_check(subject, report);
      for (PlannedWorkload& workload : plan_workloads(job, subject)) {
        if (failed) workload.skip_reason = "not timed, as a check did not pass";
        if (job.rounds == 0 && workload.skip_reason.empty()) {
          workload.skip_reason = why_not_countable(workload);
        }
        rows.emplace_back(std::move(workload));
      }
    }
  }
  return rows;
}

// As the report spells it: --against may give it in another case, or as a manifest.
std::string baseline_of(const std::vector<TargetPlan>& targets) {
  for (const TargetPlan& plan : targets) {
    const auto found = std::ranges::find_if(plan.subjects, &SubjectPlan::is_baseline);
    if (found != plan.subjects.end()) return found->substrate;
  }
  return "";
}

}  // namespace

void measure(const Job& job, const std::vector<TargetPlan>& targets, Report& report) {
  std::vector<Measured> rows = plan_measurements(job, targets, report);
  if (job.instructions) count_instructions(job, rows);
  const LoadMeter meter;
  time_workloads(job, rows);
  const double others_load = meter.others_load();

  for (const Measured& row : rows) {
    if (row.failure) {
      report.unmeasured.push_back(*row.failure);
    } else {
      report.results.push_back(row.result);
    }
  }
  if (job.rounds == 0 || report.results.empty()) return;
  if (!job.against.empty()) pair_against(report, baseline_of(targets));
  if (job.runner.empty()) report.warnings = machine_warnings(report.context, others_load);
  if (const auto warning = outlier_warning(report.results)) report.warnings.push_back(*warning);
}

}  // namespace xtc::host
