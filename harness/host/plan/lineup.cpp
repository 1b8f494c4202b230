#include "harness/host/plan/lineup.hpp"

#include <algorithm>

#include "harness/host/dialogue/catalog.hpp"
#include "harness/host/plan/plan.hpp"
#include "harness/host/system/parallel.hpp"
#include "harness/host/toolchain/guest_build.hpp"
#include "harness/host/toolchain/tools.hpp"

namespace xtc::host {
namespace {

namespace fs = std::filesystem;
using Kind = Subject::Kind;

std::string own_guest(const Subject& subject) {
  if (subject.kind == Kind::peer) return guest_name(*subject.target, "peers");
  const bool own = subject.kind == Kind::own;
  return guest_name(*subject.target, own ? subject.substrate : subject.target->substrates.front());
}

}  // namespace

Lineup::Lineup(const Job& job) : job_(job) {
  const Catalog catalog = host_catalog();
  const std::vector<Subject> subjects = select_subjects(job, peers_in(catalog));
  require_known_names(job, subjects, catalog);
  for (const Subject& subject : subjects) {
    if (teams_.empty() || teams_.back().target != subject.target) {
      teams_.push_back({subject.target});
    }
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
    append(tools, tools_for(*team.target, {compiles, job_.instructions, !job_.runner.empty()}));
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
  // Stackless fibers and the peers share guests.
  const auto first = std::ranges::find(team.contenders, contender.program, &Contender::program);
  if (&*first != &contender) {
    contender.placed = first->placed;
    contender.catalog = first->catalog;
    return;
  }

  contender.placed = runner.place(contender.program);
  if (!contender.user) {
    contender.catalog = catalog_of(runner, contender.placed);
    return;
  }
  try {
    contender.catalog = Guest(contender.invocation()).describe();
  } catch (const GuestFailure&) {
    // If our own guest starts, the user's code dies before main, and each check will say so.
    contender.catalog = catalog_of(runner, runner.place(folder / own_guest(contender)));
  }
}

}  // namespace xtc::host
