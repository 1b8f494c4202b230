#include "harness/host/plan/plan.hpp"
#include "harness/host/selection/names.hpp"

#include <algorithm>

namespace xtc::host {
namespace {

using Kind = Subject::Kind;
using protocol::PollerInfo;

const Words checks_of_a_switch = {"abi/*", "fiber/*", "loop/*"};
const Words workloads_of_a_switch = {"switch/*", "yield/2"};

// Some take gigabytes and minutes, so `*` does not ask for them: `stress/*` does.
bool asked_for_by_group(Words patterns, const std::string& name) {
  std::erase_if(patterns, [](const std::string& pattern) { return pattern.starts_with('*'); });
  return matches_any(patterns, name);
}

bool wants_check(const Job& job, const SubjectPlan& subject, const std::string& name) {
  if (subject.kind == Kind::stackless && !(subject.named && matches("stackless/*", name))) {
    return false;  // these also run in every stackful guest, so only a name asks for them again
  }
  if (subject.kind == Kind::peer_switch && !subject.named &&
      !matches_any(checks_of_a_switch, name)) {
    return false;
  }
  Words patterns = split_lists(job.checks);
  if (patterns.empty()) patterns = subject.user ? checks_of_a_switch : Words{"*"};
  return name.starts_with("stress/") ? asked_for_by_group(patterns, name)
                                     : matches_any(patterns, name);
}

bool wants_workload(const Job& job, const SubjectPlan& subject,
                    const protocol::WorkloadInfo& workload) {
  if (subject.kind == Kind::peer_switch) return false;
  const bool shares_a_guest = subject.kind == Kind::stackless || subject.kind == Kind::peer;
  if (workload.substrate != (shares_a_guest ? subject.substrate : "")) return false;
  const Words patterns = split_lists(job.workloads);
  if (workload.on_request) return asked_for_by_group(patterns, workload.name);
  if (!patterns.empty()) return matches_any(patterns, workload.name);
  if (job.instructions && !job.verifies && !workload.deterministic) return false;
  return (subject.target->is_host() && !subject.user) ||
         matches_any(workloads_of_a_switch, workload.name);
}

// Another system's poller is not worth a skip, but a build may have it over a test double.
bool belongs_to(const Target& target, const PollerInfo& poller, bool asked_its_guest) {
  return contains(target.pollers, poller.name) || (asked_its_guest && poller.unavailable.empty());
}

std::vector<PollerInfo> pollers_for(const Job& job, const SubjectPlan& subject,
                                    bool all_by_default) {
  std::vector<PollerInfo> pollers = subject.catalog.pollers;
  std::erase_if(pollers,
                [&](const PollerInfo& p) { return !belongs_to(*subject.target, p, true); });
  if (!job.pollers.empty()) {
    const Words named = split_lists(job.pollers);
    if (matches_any(named, "all")) return pollers;
    std::erase_if(pollers, [&](const PollerInfo& p) { return !matches_any(named, p.name); });
  } else if (!all_by_default) {
    std::erase_if(pollers, [](const PollerInfo& p) { return !p.unavailable.empty(); });
    pollers.resize(std::min<std::size_t>(pollers.size(), 1));
  }
  return pollers;
}

Words checks_in_waivers(const Words& lists) {
  Words globs;
  for (const Waiver& waiver : read_waivers(lists)) globs.push_back(waiver.check);
  return globs;
}

template <class Info>
void add_rows(std::vector<Planned<Info>>& rows, const SubjectPlan& subject, const Info& info,
              const std::vector<PollerInfo>& pollers) {
  // Such a check needs a real kernel, and such a workload a real processor.
  const Runner& runner = *subject.runner;
  const bool is_check = std::is_same_v<Info, protocol::CheckInfo>;
  const bool needs_hardware =
      info.native_only && (is_check ? runner.emulates_system_calls() : runner.emulated());
  for (const PollerInfo& poller : info.per_poller ? pollers : std::vector<PollerInfo>(1)) {
    rows.push_back(
        {&subject, info, poller.name,
         needs_hardware ? "it runs only natively, not under an emulator" : poller.unavailable});
  }
}

}  // namespace

std::vector<PlannedCheck> plan_checks(const Job& job, const SubjectPlan& subject) {
  const std::vector<PollerInfo> pollers = pollers_for(job, subject, !subject.user);
  std::vector<PlannedCheck> rows;
  std::vector<protocol::CheckInfo> checks = subject.catalog.checks;
  std::ranges::sort(checks, {}, &protocol::CheckInfo::name);
  for (const protocol::CheckInfo& check : checks) {
    if (!check.applies && !contains(split_lists(job.checks), check.name)) continue;
    if (wants_check(job, subject, check.name)) add_rows(rows, subject, check, pollers);
  }
  return rows;
}

std::vector<PlannedWorkload> plan_workloads(const Job& job, const SubjectPlan& subject) {
  // A poller's cost hardly depends on the switch, so one substrate shows all of them.
  const bool is_default = subject.substrate == subject.target->substrates.front();
  const std::vector<PollerInfo> pollers = pollers_for(job, subject, is_default);
  std::vector<PlannedWorkload> rows;
  for (const protocol::WorkloadInfo& workload : subject.catalog.workloads) {
    if (wants_workload(job, subject, workload)) add_rows(rows, subject, workload, pollers);
  }
  return rows;
}

bool needs_guest(const Job& job, const SubjectPlan& subject, GuestSet set, const Catalog& catalog) {
  const auto check_is_wanted = [&](const protocol::CheckInfo& check) {
    return guest_set_for(check.name) == set && wants_check(job, subject, check.name);
  };
  const auto workload_is_wanted = [&](const protocol::WorkloadInfo& workload) {
    return set == GuestSet::full && wants_workload(job, subject, workload);
  };
  return (job.verifies && subject.kind != Kind::peer &&
          std::ranges::any_of(catalog.checks, check_is_wanted)) ||
         (job.measures && std::ranges::any_of(catalog.workloads, workload_is_wanted));
}

std::vector<Waiver> waivers_given(const Job& job, const SubjectPlan& subject) {
  Words lists = job.waivers;
  if (subject.user) append(lists, subject.user->inputs_for(*subject.target).waive);
  return read_waivers(lists);
}

Words waived_checks(const Job& job, const SubjectPlan& subject) {
  Words names = subject.catalog.unpromised;
  for (const Waiver& waiver : waivers_given(job, subject)) {
    for (const protocol::CheckInfo& check : subject.catalog.checks) {
      if (waiver.registers.empty() && matches(waiver.check, check.name))
        add_once(names, check.name);
    }
  }
  return names;
}

void require_known_names(const Job& job, const std::vector<Subject>& subjects,
                         const Catalog& catalog) {
  const Words checks = names_in(catalog.checks);
  require_matches("check", job.checks, checks);
  require_matches("check to waive", checks_in_waivers(job.waivers), checks);
  Words targets;
  for (const Subject& subject : subjects) add_once(targets, subject.target->name);
  require_known_registers(read_waivers(job.waivers), targets);
  require_matches("workload", job.workloads, names_in(catalog.workloads));
  Words pollers;
  for (const Subject& subject : subjects) {
    for (const PollerInfo& poller : catalog.pollers) {
      if (belongs_to(*subject.target, poller, subject.target->is_host())) {
        add_once(pollers, poller.name);
      }
    }
  }
  pollers.emplace_back("all");
  require_matches("poller on these targets", job.pollers, pollers);
  for (const Subject& subject : subjects) {
    if (!subject.user) continue;
    require_matches("check to waive in " + subject.user->manifest,
                    checks_in_waivers(subject.user->inputs_for(*subject.target).waive), checks);
  }
}

}  // namespace xtc::host
