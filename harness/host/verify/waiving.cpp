#include "harness/host/verify/waiving.hpp"

#include <fmt/format.h>

#include <map>

#include "harness/host/selection/names.hpp"
#include "harness/utility/text.hpp"

namespace xtc::host {
namespace {

using protocol::Status;

bool concerns(const Waiver& waiver, const SubjectPlan& subject, const report::Key& row) {
  if (row.target != subject.target->name || row.substrate != subject.substrate) return false;
  if (matches(waiver.check, row.name)) return true;
  const auto& checks = subject.catalog.checks;
  const auto info = std::ranges::find(checks, row.name, &protocol::CheckInfo::name);
  return waiver.registers.empty() && info != checks.end() && !info->depends_on.empty() &&
         matches(waiver.check, info->depends_on);
}

}  // namespace

bool waives_register(const std::vector<Waiver>& waivers, const std::string& check,
                     const std::string& name) {
  return std::ranges::any_of(waivers, [&](const Waiver& waiver) {
    return matches(waiver.check, check) && waiver.names_register(name);
  });
}

// A row that fails may still have had some of its registers waived.
bool may_have_used(const Waiver& waiver, const report::Check& row) {
  if (row.status == report::Status::pass || row.status == report::Status::skip) return false;
  if (row.status != report::Status::waived || waiver.registers.empty()) return true;
  return std::ranges::any_of(row.lost,
                             [&](const auto& name) { return waiver.names_register(name); });
}

std::string unused_waiver_warning(const std::string& waiver, const Words& targets) {
  return fmt::format(
      "The waiver {} waived nothing on {}. Remove it, unless another target needs it.", waiver,
      join(targets, ", "));
}

CheckResult run_with_register_waivers(const Job& job, const PlannedCheck& check,
                                      const std::function<CheckResult(const Words&)>& run) {
  CheckResult shown = run({});
  if (shown.verdict.lost.empty() || is_waived_whole(job, check)) return shown;

  const std::vector<Waiver> waivers = waivers_given(job, *check.subject);
  constexpr int most_runs = 8;
  protocol::Verdict last = shown.verdict;
  Words ignored, unwaived;
  for (int runs = 1; runs < most_runs && last.status == Status::fail; ++runs) {
    Words waived, others;
    for (const std::string& name : last.lost) {
      if (contains(ignored, name)) continue;
      (waives_register(waivers, check.info.name, name) ? waived : others).push_back(name);
    }
    if (waived.empty() && others.empty()) break;
    // The waived go first, so that the verdict which is shown speaks only of the others.
    const bool only_waived = unwaived.empty() && !waived.empty();
    append(ignored, waived);
    if (!only_waived) {
      append(ignored, others);
      append(unwaived, others);
    }
    const CheckResult next = run(ignored);
    last = next.verdict;
    if (!only_waived) continue;
    if (last.status == Status::pass) {
      shown.registers_waived = true;
      shown.verdict.lost = ignored;
    } else if (last.status != Status::skip) {
      shown = next;
    }
  }
  if (last.status == Status::pass || (last.status == Status::warn && !job.strict)) {
    shown.registers_to_waive = unwaived;
  }
  return shown;
}

bool is_waived_whole(const Job& job, const PlannedCheck& check) {
  const Words names = waived_checks(job, *check.subject);
  const std::string& parent = check.info.depends_on;
  // The checks that depend on another cannot tell which register it was that they lost.
  const auto waives_parent = [&](const Waiver& waiver) { return matches(waiver.check, parent); };
  return contains(names, check.info.name) || contains(names, parent) ||
         (!parent.empty() &&
          std::ranges::any_of(waivers_given(job, *check.subject), waives_parent));
}

Words unused_waiver_warnings(const Job& job, const std::vector<TargetPlan>& targets,
                             const std::vector<report::Check>& rows) {
  struct Use {
    Words targets;
    bool needed = false;
  };
  std::map<std::string, Use> uses;
  for (const TargetPlan& plan : targets) {
    for (const SubjectPlan& subject : plan.subjects) {
      for (const Waiver& waiver : waivers_given(job, subject)) {
        for (const report::Check& row : rows) {
          if (!concerns(waiver, subject, row.key)) continue;
          add_once(uses[waiver.text].targets, row.key.target);
          uses[waiver.text].needed |= may_have_used(waiver, row);
        }
      }
    }
  }
  Words warnings;
  for (const auto& [text, use] : uses) {
    if (use.needed) continue;
    warnings.push_back(unused_waiver_warning(text, use.targets));
  }
  return warnings;
}

}  // namespace xtc::host
