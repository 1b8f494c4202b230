#include "harness/host/verify/conclusion.hpp"

#include <fmt/format.h>

#include "harness/host/plan/rerun.hpp"

namespace xtc::host {

report::Check conclude(const Job& job, const PlannedCheck& check, const CheckResult& result) {
  return conclude(check.key(), result, {is_waived_whole(job, check), job.strict},
                  rerun_command(job, check));
}

report::Check conclude(const report::Key& key, const CheckResult& result, Leniency leniency,
                       const std::string& rerun) {
  using report::Status;
  const protocol::Verdict& verdict = result.verdict;
  Status status = to_status(verdict.status);
  if (status == Status::fail || status == Status::warn) {
    if (result.registers_waived || leniency.waived) {
      status = Status::waived;
    } else if (leniency.strict) {
      status = Status::fail;
    }
  }
  std::string message = verdict.message;
  if (status == Status::fail) {
    message += fmt::format("\n{}--waive {}", report::waiver_label,
                           shell_quoted(waiver_for(key.name, result.registers_to_waive)));
  }
  const bool to_look_at = status != Status::pass && status != Status::skip;
  return {key, status, message, verdict.lost, to_look_at ? rerun : ""};
}

protocol::RunCheck request_for(const Job& job, const PlannedCheck& check) {
  return {check.info.name, check.poller, waived_checks(job, *check.subject),
          check.subject->runner->emulated()};
}

}  // namespace xtc::host
