#include "harness/host/watch/verdicts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/host/selection/names.hpp"
#include "harness/host/verify/conclusion.hpp"
#include "harness/utility/text.hpp"

namespace xtc::host::watch {
namespace {

using protocol::Status;

const Words check_names = {"abi/registers", "abi/fp-control", "abi/entry"};

struct Evidence {
  const std::string& check;
  const rules::Defects& defects;
  Status if_defective;
  std::size_t count;     // of what was judged
  std::string if_sound;  // and the count is not zero
  std::string if_unseen;
};

std::string switches(std::size_t count) {
  return fmt::format("{} switch{}", count, count == 1 ? "" : "es");
}

CheckResult result_of(const Evidence& evidence, const std::vector<Waiver>& waivers,
                      const rules::Convention& convention) {
  if (evidence.defects.empty()) {
    if (evidence.count == 0) return {{Status::skip, evidence.if_unseen, {}}};
    return {{Status::pass, evidence.if_sound, {}}};
  }
  rules::Defects waived(convention);
  rules::Defects lost(convention);
  for (const std::string& name : evidence.defects.lost_registers()) {
    (waives_register(waivers, evidence.check, name) ? waived : lost).add({name, ""});
  }
  rules::Defects left = evidence.defects;
  left.drop(waived);
  const rules::Defects& shown = left.empty() ? evidence.defects : left;
  CheckResult result{{evidence.if_defective, shown.explain(), shown.lost_registers()}};
  result.registers_waived = left.empty();
  left.drop(lost);
  if (left.empty()) result.registers_to_waive = lost.lost_registers();
  return result;
}

}  // namespace

std::string what_was_seen(const Findings& findings) {
  return fmt::format("{} of {}, at {}", switches(findings.switches),
                     join(findings.routines, " and "), counted(findings.sites.size(), "call site"));
}

std::string what_was_not_judged(const Findings& findings) {
  Words parts = findings.unjudged;
  append(parts, {"floating-point trap masks",
                 "a new context's bounds, argument and floating-point control",
                 "signals, unwinding and hardening"});
  return join(parts, "; ");
}

Verdicts::Verdicts(const Request& request, const Target& target)
    : request_(request), waivers_(read_waivers(request.waivers)) {
  for (const Waiver& waiver : waivers_) require_matches("check", {waiver.check}, check_names);
  require_known_registers(waivers_, {target.name});
}

void Verdicts::add_to(report::Report& report, const Program& program, const Findings& findings,
                      const std::string& no_switch) const {
  const rules::Convention& convention = program.machine->convention();
  const std::string name = request_.name.empty()
                               ? printable(std::filesystem::path(program.path).filename().string())
                               : request_.name;
  const Evidence all[] = {
      {check_names[0], findings.registers, Status::fail, findings.switches,
       what_was_seen(findings) + "\nNot judged: " + what_was_not_judged(findings), ""},
      {check_names[1], findings.fp_control,
       convention.fp.callee_saved ? Status::fail : Status::warn, findings.fp_switches,
       switches(findings.fp_switches) + " between different settings",
       "no setting was planted: that takes a few switches from a thread's own stack, by a routine "
       "that is not a wrapper"},
      {check_names[2], findings.entry, Status::fail, findings.entries,
       "the stack's alignment in " + counted(findings.entries, "new context"),
       "no new context could be followed to its first call"}};

  for (const Evidence& evidence : all) {
    CheckResult result = result_of(evidence, waivers_, convention);
    if (!no_switch.empty() && evidence.defects.empty()) {
      const bool is_first = &evidence == all;
      result.verdict = {
          is_first ? Status::error : Status::skip, is_first ? no_switch : "no switch was seen", {}};
    } else if (!evidence.defects.empty()) {
      result.verdict.message += "\nWatched: " + what_was_seen(findings);
    }
    const bool waived_whole = std::ranges::any_of(waivers_, [&](const Waiver& waiver) {
      return waiver.registers.empty() && matches(waiver.check, evidence.check);
    });
    report.checks.push_back(conclude({evidence.check, program.target->name, name, ""}, result,
                                     {waived_whole, request_.strict}, rerun_command()));
  }
  for (const Waiver& waiver : waivers_) {
    const auto used = [&](const report::Check& row) {
      return matches(waiver.check, row.key.name) && may_have_used(waiver, row);
    };
    if (std::ranges::none_of(report.checks, used))
      report.warnings.push_back(unused_waiver_warning(waiver.text, {program.target->name}));
  }
}

std::string Verdicts::rerun_command() const {
  Words words = {"xtcbench", "watch"};
  for (const std::string& symbol : request_.symbols) append(words, {"--symbol", symbol});
  if (!request_.sysroot.empty()) append(words, {"--sysroot", request_.sysroot});
  if (request_.switches) append(words, {"--switches", std::to_string(*request_.switches)});
  if (!request_.name.empty()) append(words, {"--name", request_.name});
  for (const std::string& waiver : request_.waivers) append(words, {"--waive", waiver});
  if (request_.strict) words.emplace_back("--strict");
  words.emplace_back("--");
  append(words, request_.command);
  return shell_line(words);
}

}  // namespace xtc::host::watch
