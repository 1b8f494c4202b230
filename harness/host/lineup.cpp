#include "harness/host/lineup.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/host/guest_build.hpp"
#include "harness/host/installation.hpp"
#include "harness/host/parallel.hpp"
#include "harness/host/plan.hpp"
#include "harness/host/tools.hpp"

namespace xtc::host {
namespace {

namespace fs = std::filesystem;
using Kind = Subject::Kind;

Catalog describe_own(const Runner& runner, const std::string& guest) {
  const Invocation invocation = runner.invocation(guest);
  try {
    return Guest(invocation).describe();
  } catch (const GuestFailure& failure) {
    throw report::InconclusiveError(
        fmt::format("a guest does not start: {} {}", shell_line(invocation.words), failure.what()));
  }
}

std::string own_guest(const Subject& subject) {
  if (subject.kind == Kind::peer) return guest_name(*subject.target, "peers");
  const bool own = subject.kind == Kind::own;
  return guest_name(*subject.target, own ? subject.substrate : subject.target->substrates.front());
}

}  // namespace

Catalog host_catalog() {
  const auto describe = [](const std::string& kind) {
    return describe_own(*native_runner(), native_guest_folder() / guest_name(host_target(), kind));
  };
  Catalog catalog = describe(host_target().substrates.front());
  const Catalog peers = describe("peers");
  catalog.workloads.insert(catalog.workloads.end(), peers.workloads.begin(), peers.workloads.end());
  return catalog;
}

Words peers_in(const Catalog& catalog) {
  Words peers;
  for (const protocol::WorkloadInfo& workload : catalog.workloads) {
    if (!workload.substrate.empty() && workload.substrate != stackless_substrate) {
      add_once(peers, workload.substrate);
    }
  }
  return peers;
}

Lineup::Lineup(const Job& job) : job_(job) {
  const Catalog catalog = host_catalog();
  const std::vector<Subject> subjects = select_subjects(job, peers_in(catalog));
  require_known_names(job, subjects, catalog);
  for (const Subject& subject : subjects) {
    if (teams_.empty() || teams_.back().target != subject.target)
      teams_.push_back({subject.target});
    teams_.back().contenders.push_back({subject});
  }
  if (!job.runner.empty() && teams_.size() > 1) {
    throw report::InputError("--runner reaches one machine: give it one --target");
  }
  require_tools_of_teams();

  parallel_for(teams_.size(), processor_count(), [&](std::size_t index) {
    Team& team = teams_[index];
    for (const Contender& contender : team.contenders) {
      std::optional<SwitchBuild>& build = team.switches.emplace_back();
      if (contender.user) build.emplace(*contender.user, *team.target, scratch_.new_folder());
    }
  });
  for (Team& team : teams_) team.runner = runner_for(*team.target, job.runner);
}

void Lineup::require_tools_of_teams() const {
  Tools tools;
  for (const Team& team : teams_) {
    const bool compiles =
        std::ranges::any_of(team.contenders, [](auto& c) { return bool(c.user); });
    const Tools more = tools_for(*team.target, {compiles, job_.instructions, !job_.runner.empty()});
    tools.insert(tools.end(), more.begin(), more.end());
  }
  require_tools(tools);
}

void Lineup::prepare(Team& team, std::size_t build_jobs) {
  const fs::path folder = guest_folder(*team.target, scratch_, build_jobs);
  for (std::size_t i = 0; i < team.contenders.size(); ++i) prepare(team, i, folder);
}

void Lineup::prepare(Team& team, std::size_t index, const fs::path& folder) {
  Contender& contender = team.contenders[index];
  Runner& runner = *team.runner;
  contender.runner = &runner;
  contender.program =
      contender.user ? team.switches[index]->link(folder) : folder / own_guest(contender);
  const auto first = std::ranges::find(team.contenders, contender.program, &Contender::program);
  if (&*first != &contender) {
    contender.placed = first->placed;
    contender.catalog = first->catalog;
    return;
  }

  contender.placed = runner.place(contender.program);
  if (!contender.user) {
    contender.catalog = describe_own(runner, contender.placed);
    return;
  }
  try {
    contender.catalog = Guest(contender.invocation()).describe();
  } catch (const GuestFailure&) {
    // If our own guest starts, the user's code dies before main, and each check will say so.
    contender.catalog = describe_own(runner, runner.place(folder / own_guest(contender)));
  }
}

}  // namespace xtc::host
