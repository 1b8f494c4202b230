#include "harness/host/verify/conclusion.hpp"

#include "harness/host/plan/rerun.hpp"

namespace xtc::host {

report::Check conclude(const Job& job, const PlannedCheck& check,
                       const protocol::Verdict& verdict) {
  using report::Status;
  Status status = to_status(verdict.status);
  if (status == Status::fail || status == Status::warn) {
    const Words waivers = waivers_of(job, *check.contender);
    if (contains(waivers, check.info.name) || contains(waivers, check.info.depends_on)) {
      status = Status::waived;
    } else if (job.strict) {
      status = Status::fail;
    }
  }
  const bool to_look_at = status != Status::pass && status != Status::skip;
  return {check.key(), status, verdict.message, verdict.lost,
          to_look_at ? rerun_command(job, check) : ""};
}

protocol::RunCheck request_for(const Job& job, const PlannedCheck& check) {
  return {check.info.name, check.poller, waivers_of(job, *check.contender),
          check.contender->runner->emulated()};
}

}  // namespace xtc::host
