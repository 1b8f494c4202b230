#include "harness/host/verify/debugger.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdlib>

#include "harness/host/plan/run_plan.hpp"
#include "harness/host/system/console.hpp"
#include "harness/host/system/interrupt.hpp"
#include "harness/host/system/parallel.hpp"
#include "harness/host/toolchain/tools.hpp"
#include "harness/host/verify/conclusion.hpp"
#include "harness/protocol/debugging.hpp"

namespace xtc::host {
namespace {

using namespace std::chrono_literals;

PlannedCheck only_check(const Job& job, RunPlan& run_plan) {
  const std::string advice = "--gdb takes one check: narrow --target, --substrate and --check";
  if (run_plan.targets().size() != 1) throw InputError(advice);
  TargetPlan& plan = run_plan.targets().front();
  if (plan.target->windows || !job.runner.empty()) {
    throw InputError("--gdb works on the host and under QEMU, not under Wine or --runner");
  }
  for (const GuestSet set : all_guest_sets) run_plan.prepare(plan, set, processor_count());
  run_plan.require_no_setup_error();

  // Without --substrate and --poller, the first of each that can run it is the default.
  for (const SubjectPlan& subject : plan.subjects) {
    std::vector<PlannedCheck> checks = plan_checks(job, subject);
    std::erase_if(checks, [](const PlannedCheck& check) { return !check.skip_reason.empty(); });
    if (checks.empty()) continue;
    if (checks.front().info.name == checks.back().info.name) return checks.front();
    break;
  }
  throw InputError(advice);
}

Words breakpoint_for(const PlannedCheck& check) {
  return check.subject->user ? Words{"-ex", "break *xtc_foreign_switch"} : Words{};
}

// The terminal goes to gdb, and system() leaves Ctrl-C to it as well.
Exit debug_natively(const PlannedCheck& check) {
  require_tools({{"gdb", {"gdb"}}});
  Words words = {"gdb", "-q", "-return-child-result"};
  append(words, breakpoint_for(check));
  append(words, {"-ex", "run", "--args", check.subject->program, "check", check.info.name});
  if (!check.poller.empty()) words.push_back(check.poller);
  say("Starting: " + shell_line(words));
  const int status = std::system(shell_line(words).c_str());
  return WIFEXITED(status) && WEXITSTATUS(status) == 0 ? Exit::ok : Exit::failed;
}

// The stub listens on a socket in a private folder: on a port, QEMU would accept anyone's call.
Exit debug_under_qemu(const Job& job, const PlannedCheck& check) {
  const Scratch scratch;
  const std::filesystem::path socket = scratch.path() / "gdb";
  Guest guest(qemu_invocation(*check.subject->target, {"-g", socket}, check.subject->program), 1);
  const Deadline deadline = Clock::now() + job.time_limit();
  while (!exists(socket) && Clock::now() < deadline) sleep_interruptibly(10ms);

  Words attach = {"gdb-multiarch", "-q", check.subject->program, "-ex",
                  "target remote " + socket.string()};
  append(attach, breakpoint_for(check));
  append(attach, {"-ex", "continue"});
  say(fmt::format("{} waits for a debugger. In another terminal, attach with:\n  {}",
                  report::describe(check.key()), shell_line(attach)));

  const protocol::RunCheck request = request_for(job, check);
  const Transcript transcript = guest.check(request, [] { return Clock::duration::max(); });
  report::Report report;
  const report::Check& row =
      report.checks.emplace_back(conclude(job, check, {judge_check(transcript)}));
  say(fmt::format("{} {} {}", name_of(row.status), report::describe(row.key), row.message));
  return exit_status(report);
}

}  // namespace

Exit debug(const Job& job) {
  RunPlan run_plan(job);
  const PlannedCheck check = only_check(job, run_plan);
  show_progress("");
  setenv(protocol::debugged_variable, "1", 1);
  return check.subject->target->is_host() ? debug_natively(check) : debug_under_qemu(job, check);
}

}  // namespace xtc::host
