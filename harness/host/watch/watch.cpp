#include "harness/host/watch/watch.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness/host/measure/benchmark_driver.hpp"
#include "harness/host/measure/noise.hpp"
#include "harness/host/runners/runner.hpp"
#include "harness/host/selection/job.hpp"
#include "harness/host/toolchain/tools.hpp"
#include "harness/host/watch/verdicts.hpp"
#include "harness/utility/text.hpp"

namespace xtc::host::watch {
namespace {

constexpr int most_switches = 10000;
constexpr std::size_t most_candidates = 30;

void require_valid_options(const Request& request) {
  if (request.command.empty() || request.command.front().empty()) {
    throw InputError("name the program after --, as in: xtcbench watch -- ruby fibers.rb");
  }
  if (request.switches && (*request.switches < 2 || *request.switches > most_switches)) {
    throw InputError(fmt::format("--switches takes from 2 to {}", most_switches));
  }
  require_time_limit(request.time_limit_seconds);
  if (request.name.empty()) return;
  if (const auto problem = problem_with_name(request.name)) throw InputError("--name: " + *problem);
}

std::string candidates(const Program& program, const Outcome& outcome) {
  const Tools missing = missing_from(objdump_for(*program.target));
  if (!missing.empty()) return "To have the likely functions listed: " + install_line(missing);
  Words names = likely_switches(*program.target, *program.machine, outcome.files);
  if (names.empty()) return "No function of the program loads the stack pointer.";
  if (names.size() > most_candidates) {
    names[most_candidates] = fmt::format("and {} more", names.size() - most_candidates);
    names.resize(most_candidates + 1);
  }
  return "Choose with --symbol switch=NAME. These functions load the stack pointer:\n  " +
         join(names, "\n  ");
}

std::string why_no_switch(const RoutineNames& names, const Outcome& outcome) {
  const Findings& findings = outcome.findings;
  if (findings.calls > 0) {
    return fmt::format(
        "no switch was seen: of {} of {}, none led to the return of another. If another routine "
        "switches back, name that as well",
        counted(findings.calls, "call"), join(findings.routines, ", "));
  }
  if (names.are_well_known()) return "no switch was seen: the program called no well-known routine";
  if (outcome.present.empty()) {
    return "no switch was seen: the program and its libraries have no " +
           join(names.chosen(), " or ");
  }
  return "no switch was seen: the program did not call " + join(outcome.present, " or ");
}

std::string ending_in_words(const Request& request, const Outcome& outcome) {
  return outcome.ending ? "the program " + outcome.ending->describe()
                        : fmt::format("the program was stopped at the time limit of {} s",
                                      request.time_limit_seconds);
}

std::string account_of(const Request& request, const RoutineNames& names, const Outcome& outcome) {
  const Findings& findings = outcome.findings;
  Words lines;
  if (findings.switches > 0) {
    lines.push_back("Judged " + what_was_seen(findings) + ".");
    lines.push_back("Not judged: " + what_was_not_judged(findings) + ".");
    for (const std::string& name : names.chosen()) {
      if (contains(findings.routines, name)) continue;
      lines.push_back(name +
                      (contains(outcome.present, name) ? " was not called." : " was not found."));
    }
  }
  lines.push_back("T" + ending_in_words(request, outcome).substr(1) + ".");
  return printable(join(lines, "\n")) + "\n";
}

}  // namespace

Watched watch(const Request& request) {
  require_valid_options(request);
  const RoutineNames names(request.symbols);
  const Program program = examine_program(request.command, request.sysroot);
  const Verdicts verdicts(request, *program.target);
  require_tools(tools_to_watch(*program.target));

  const Deadline deadline =
      Clock::now() + std::chrono::milliseconds(std::lround(request.time_limit_seconds * 1000));
  const Outcome outcome =
      run_session(program, names,
                  {static_cast<std::size_t>(request.switches.value_or(default_switches)), deadline,
                   request.output_to_stderr});

  Watched watched{{}, account_of(request, names, outcome), ""};
  report::Report& report = watched.report;
  report.context = machine_context();
  report::Target& target = report.targets[program.target->name];
  target.emulated = !program.target->is_host();
  target.runner = target.emulated ? qemu_runner(*program.target)->description() : "";
  target.cpu = cpu_model();

  if (outcome.findings.switches == 0) {
    watched.trouble = why_no_switch(names, outcome) + ". " + candidates(program, outcome);
  }
  verdicts.add_to(report, program, outcome.findings, watched.trouble);
  if (watched.trouble.empty() && !(outcome.ending && outcome.ending->clean())) {
    watched.trouble = "the checks held, but " + ending_in_words(request, outcome);
    if (exit_status(report) == Exit::ok)
      report.warnings.push_back("T" + watched.trouble.substr(1) + ".");
  }
  return watched;
}

}  // namespace xtc::host::watch
