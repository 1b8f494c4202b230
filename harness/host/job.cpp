#include "harness/host/job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "harness/host/benchmark_driver.hpp"
#include "harness/host/console.hpp"
#include "harness/host/guest_build.hpp"
#include "harness/host/instructions.hpp"
#include "harness/host/lineup.hpp"
#include "harness/host/noise.hpp"
#include "harness/host/parallel.hpp"
#include "harness/host/timing.hpp"
#include "harness/host/tools.hpp"
#include "harness/host/verifier.hpp"
#include "harness/report/base/text.hpp"
#include "harness/report/model/pairing.hpp"

namespace xtc::host {
namespace {

using report::Report;
using report::Status;
using Team = Lineup::Team;

// Most checks sleep for longer than they compute.
constexpr std::size_t checks_per_processor = 4;
// Below the ten logins at once that sshd allows by default.
constexpr std::size_t checks_through_a_runner = 4;

std::string summary_of(const std::vector<report::Check>& checks) {
  Words parts;
  for (const Status status : report::all_statuses) {
    const auto count = std::ranges::count(checks, status, &report::Check::status);
    if (count > 0) parts.push_back(fmt::format("{} {}", count, name_of(status)));
  }
  return report::join(parts, ", ");
}

std::vector<report::Check> verify_team(const Job& job, const Team& team, std::size_t processors) {
  std::vector<PlannedCheck> plan;
  for (const Contender& contender : team.contenders) {
    std::ranges::move(plan_checks(job, contender), std::back_inserter(plan));
  }
  const std::size_t workers =
      job.runner.empty() ? checks_per_processor * processors : checks_through_a_runner;
  std::vector<report::Check> checks = verify(job, plan, workers);
  team.runner->end_strays();
  return checks;
}

report::Target describe_team(const Job& job, const Team& team) {
  return {compiler_description(*team.target), guest_flags(*team.target), team.runner->description(),
          team.runner->emulated(), job.runner.empty() ? cpu_model() : ""};
}

void prepare_and_verify(const Job& job, Lineup& lineup, Report& report) {
  std::vector<Team>& teams = lineup.teams();
  // Wine is slowest by far, so it must not be left to run alone at the end.
  std::vector<std::size_t> order(teams.size());
  for (std::size_t i = 0; i < order.size(); ++i) order[i] = i;
  std::ranges::sort(order, {}, [&](std::size_t i) {
    return std::tuple(!teams[i].target->is_host(), !teams[i].target->windows, i);
  });

  const std::size_t at_once = std::min(teams.size(), processor_count());
  const std::size_t share = (processor_count() + at_once - 1) / at_once;
  std::vector<std::vector<report::Check>> checks(teams.size());
  parallel_for(teams.size(), at_once, [&](std::size_t turn) {
    const std::size_t index = order[turn];
    // A job to spare keeps the processors busy when another target finishes first.
    lineup.prepare(teams[index], share + 1);
    if (job.verifies) checks[index] = verify_team(job, teams[index], share);
    const bool more_to_come = teams.size() > 1 || job.measures;
    if (more_to_come && !checks[index].empty()) {
      say(teams[index].target->name + ": " + summary_of(checks[index]));
    }
  });
  for (std::size_t i = 0; i < teams.size(); ++i) {
    report.targets[teams[i].target->name] = describe_team(job, teams[i]);
    std::ranges::move(checks[i], std::back_inserter(report.checks));
  }
}

bool failed_a_check(const Contender& contender, const Report& report) {
  return std::ranges::any_of(report.checks, [&](const report::Check& check) {
    const bool its_own =
        check.key.substrate == contender.substrate ||
        (contender.substrate == stackless_substrate && matches("stackless/*", check.key.name));
    return its_own && check.key.target == contender.target->name &&
           (check.status == Status::fail || check.status == Status::error);
  });
}

std::vector<Measured> plan_measurements(const Job& job, Lineup& lineup, const Report& report) {
  std::vector<Measured> rows;
  for (const Team& team : lineup.teams()) {
    for (const Contender& contender : team.contenders) {
      const bool failed = failed_a_check(contender, report);
      for (PlannedWorkload& workload : plan_workloads(job, contender)) {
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

void pair_results(const Job& job, Lineup& lineup, Report& report) {
  for (const Contender& contender : lineup.teams().front().contenders) {
    if (lowercase(contender.substrate) == lowercase(job.against)) {
      return pair_against(report, contender.substrate);
    }
  }
  pair_against(report, lowercase(job.against));
}

void measure(const Job& job, Lineup& lineup, Report& report) {
  std::vector<Measured> rows = plan_measurements(job, lineup, report);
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
  if (!job.against.empty()) pair_results(job, lineup, report);
  if (job.runner.empty()) report.warnings = machine_warnings(report.context, others_load);
  if (const auto warning = outlier_warning(report.results)) report.warnings.push_back(*warning);
}

}  // namespace

Report perform(const Job& job) {
  Lineup lineup(job);
  Report report;
  report.context = machine_context();
  prepare_and_verify(job, lineup, report);
  if (job.measures) measure(job, lineup, report);
  show_progress("");
  if (report.checks.empty() && report.results.empty() && report.unmeasured.empty()) {
    throw report::InputError(
        "the selection matches nothing: these substrates have no such check or workload. "
        "`xtcbench list workloads` shows which have what, and peers have no checks");
  }
  return report;
}

}  // namespace xtc::host
