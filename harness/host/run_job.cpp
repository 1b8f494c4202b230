#include "harness/host/run_job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <tuple>

#include "harness/host/measure/benchmark_driver.hpp"
#include "harness/host/measure/measure.hpp"
#include "harness/host/measure/noise.hpp"
#include "harness/host/plan/rerun.hpp"
#include "harness/host/system/console.hpp"
#include "harness/host/system/parallel.hpp"
#include "harness/host/toolchain/guest_build.hpp"
#include "harness/host/toolchain/tools.hpp"
#include "harness/host/verify/verifier.hpp"
#include "harness/host/verify/waiving.hpp"
#include "harness/utility/text.hpp"

namespace xtc::host {
namespace {

using report::Report;
using report::Status;
using Checks = std::vector<report::Check>;

std::string summary_of(const Checks& checks) {
  Words parts;
  for (const Status status : report::all_statuses) {
    const auto count = std::ranges::count(checks, status, &report::Check::status);
    if (count > 0) parts.push_back(fmt::format("{} {}", count, name_of(status)));
  }
  return join(parts, ", ");
}

report::Target describe_target(const Job& job, const TargetPlan& plan) {
  report::Target target{compiler_description(*plan.target), guest_flags(*plan.target), "", false,
                        job.runner.empty() ? cpu_model() : ""};
  if (plan.runner) {
    target.runner = plan.runner->description();
    target.emulated = plan.runner->emulated();
  }
  return target;
}

// What is known so far, as the rest may take minutes.
void say_progress(const Target& target, GuestSet set, const Checks& checks) {
  const bool abi = set == GuestSet::abi;
  std::string line = fmt::format("{}{}: {}", target.name, abi ? " abi/*" : "", summary_of(checks));
  Words failed;
  for (const report::Check& check : checks) {
    if (check.status == Status::fail) add_once(failed, check.key.name);
  }
  if (!failed.empty()) line += "; failed: " + shortened(join(failed, " "), 200);
  say(line);
}

// The rows of each target.
std::vector<Checks> prepare_and_verify(const Job& job, RunPlan& run_plan) {
  std::vector<TargetPlan>& targets = run_plan.targets();
  // Wine is slowest by far, so it must not be left to run alone at the end.
  std::vector<std::size_t> order(targets.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) {
    return std::tuple(!targets[i].target->is_host(), !targets[i].target->windows, i);
  });

  const std::size_t at_once = std::min(targets.size(), processor_count());
  const std::size_t share = (processor_count() + at_once - 1) / at_once;
  std::vector<Checks> checks(targets.size());
  for (const GuestSet set : all_guest_sets) {
    parallel_for(targets.size(), at_once, [&](std::size_t turn) {
      TargetPlan& plan = targets[order[turn]];
      // A job to spare keeps the processors busy when another target finishes first.
      if (!run_plan.prepare(plan, set, share + 1) || !job.verifies) return;
      const Checks rows = verify(job, plan, set, share);
      append(checks[order[turn]], rows);
      const bool more_to_come =
          targets.size() > 1 || job.measures ||
          (set == GuestSet::abi && !plan.target->is_host() && run_plan.needs(plan, GuestSet::full));
      if (more_to_come && !rows.empty()) say_progress(*plan.target, set, rows);
    });
  }
  return checks;
}

// Keeps the substrates, and the rows of each, in the order in which they first came.
void group_by_substrate(Checks& checks) {
  Words substrates;
  for (const report::Check& check : checks) add_once(substrates, check.key.substrate);
  std::ranges::stable_sort(checks, {}, [&](const report::Check& check) {
    return std::ranges::find(substrates, check.key.substrate);
  });
}

void add_setup_errors(const Job& job, const TargetPlan& plan, JobResult& result) {
  const std::string& target = plan.target->name;
  for (const SetupError& failed : plan.setup_errors) {
    const std::string& substrate = failed.subject.substrate;
    result.report.checks.push_back({{failed.step, target, substrate, ""},
                                    Status::error,
                                    failed.error.what(),
                                    {},
                                    rerun_command(job, failed.subject)});
    if (failed.error.exit() == Exit::bad_input) {
      result.refused.push_back(fmt::format("{} on {}", substrate, target));
    }
  }
}

}  // namespace

JobResult run_job(const Job& job) {
  RunPlan run_plan(job);
  JobResult result;
  Report& report = result.report;
  report.context = machine_context();
  for (Checks& checks : prepare_and_verify(job, run_plan)) {
    group_by_substrate(checks);
    append(report.checks, checks);
  }
  if (job.measures) measure(job, run_plan.targets(), report);
  show_progress("");
  if (report.checks.empty() && report.results.empty() && report.unmeasured.empty()) {
    run_plan.require_no_setup_error();
    throw InputError(
        "the selection matches nothing: these substrates have no such check or workload. "
        "`xtcbench list workloads` shows which have what, and most peers have no checks");
  }
  append(report.warnings, unused_waiver_warnings(job, run_plan.targets(), report.checks));
  for (const TargetPlan& plan : run_plan.targets()) {
    report.targets[plan.target->name] = describe_target(job, plan);
    add_setup_errors(job, plan, result);
  }
  return result;
}

}  // namespace xtc::host
