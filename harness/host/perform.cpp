#include "harness/host/perform.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <tuple>

#include "harness/host/measure/benchmark_driver.hpp"
#include "harness/host/measure/measure.hpp"
#include "harness/host/measure/noise.hpp"
#include "harness/host/system/console.hpp"
#include "harness/host/system/parallel.hpp"
#include "harness/host/toolchain/guest_build.hpp"
#include "harness/host/toolchain/tools.hpp"
#include "harness/host/verify/verifier.hpp"
#include "harness/utility/text.hpp"

namespace xtc::host {
namespace {

using report::Report;
using report::Status;

std::string summary_of(const std::vector<report::Check>& checks) {
  Words parts;
  for (const Status status : report::all_statuses) {
    const auto count = std::ranges::count(checks, status, &report::Check::status);
    if (count > 0) parts.push_back(fmt::format("{} {}", count, name_of(status)));
  }
  return join(parts, ", ");
}

report::Target describe_target(const Job& job, const TargetPlan& plan) {
  return {compiler_description(*plan.target), guest_flags(*plan.target), plan.runner->description(),
          plan.runner->emulated(), job.runner.empty() ? cpu_model() : ""};
}

void prepare_and_verify(const Job& job, RunPlan& run_plan, Report& report) {
  std::vector<TargetPlan>& targets = run_plan.targets();
  // Wine is slowest by far, so it must not be left to run alone at the end.
  std::vector<std::size_t> order(targets.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) {
    return std::tuple(!targets[i].target->is_host(), !targets[i].target->windows, i);
  });

  const std::size_t at_once = std::min(targets.size(), processor_count());
  const std::size_t share = (processor_count() + at_once - 1) / at_once;
  std::vector<std::vector<report::Check>> checks(targets.size());
  parallel_for(targets.size(), at_once, [&](std::size_t turn) {
    const std::size_t index = order[turn];
    // A job to spare keeps the processors busy when another target finishes first.
    run_plan.prepare(targets[index], share + 1);
    if (job.verifies) checks[index] = verify(job, targets[index], share);
    const bool more_to_come = targets.size() > 1 || job.measures;
    if (more_to_come && !checks[index].empty()) {
      say(targets[index].target->name + ": " + summary_of(checks[index]));
    }
  });
  for (std::size_t i = 0; i < targets.size(); ++i) {
    report.targets[targets[i].target->name] = describe_target(job, targets[i]);
    append(report.checks, checks[i]);
  }
}

}  // namespace

Report perform(const Job& job) {
  RunPlan run_plan(job);
  Report report;
  report.context = machine_context();
  prepare_and_verify(job, run_plan, report);
  if (job.measures) measure(job, run_plan.targets(), report);
  show_progress("");
  if (report.checks.empty() && report.results.empty() && report.unmeasured.empty()) {
    throw InputError(
        "the selection matches nothing: these substrates have no such check or workload. "
        "`xtcbench list workloads` shows which have what, and peers have no checks");
  }
  return report;
}

}  // namespace xtc::host
