#include "harness/host/measure/measured.hpp"

#include "harness/host/plan/rerun.hpp"

namespace xtc::host {

Measured::Measured(PlannedWorkload workload) : planned(std::move(workload)) {
  result.key = planned.key();
  result.emulated = planned.subject->runner->emulated();
  result.unit = planned.info.unit;
  result.per = planned.info.per;
  if (!planned.skip_reason.empty()) {
    failure = {result.key, report::Status::skip, planned.skip_reason, ""};
  }
}

protocol::RunWorkload Measured::request(std::uint64_t operations) const {
  return {planned.info.name, planned.info.substrate, planned.poller, operations, result.emulated};
}

void Measured::attempt(const Job& job, const std::function<void()>& work) {
  if (failure) return;
  try {
    work();
  } catch (const GuestFailure& cause) {
    const SubjectPlan& subject = *planned.subject;
    failure = {result.key, to_status(cause.status), cause.what(), ""};
    if (subject.startup_failure) {
      failure->status = report::Status::fail;
    } else if (cause.ending && subject.runner->broke(*cause.ending)) {
      failure->status = report::Status::error;
    }
    if (failure->status != report::Status::skip) {
      failure->rerun = rerun_command(job, planned);
    }
  }
}

}  // namespace xtc::host
