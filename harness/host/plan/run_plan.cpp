#include "harness/host/plan/run_plan.hpp"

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

RunPlan::RunPlan(const Job& job) : job_(job) {
  const Catalog catalog = host_catalog();
  const std::vector<Subject> subjects = select_subjects(job, peers_in(catalog));
  require_known_names(job, subjects, catalog);
  for (const Subject& subject : subjects) {
    if (targets_.empty() || targets_.back().target != subject.target) {
      targets_.push_back({subject.target});
    }
    targets_.back().contenders.push_back({subject});
  }
  if (!job.runner.empty() && targets_.size() > 1) {
    throw InputError("--runner reaches one machine: give it one --target");
  }
  require_all_tools();

  parallel_for(targets_.size(), processor_count(), [&](std::size_t index) {
    TargetPlan& plan = targets_[index];
    for (const Contender& contender : plan.contenders) {
      std::optional<SwitchBuild>& build = plan.switches.emplace_back();
      if (contender.user) build.emplace(*contender.user, *plan.target, scratch_.new_folder());
    }
  });
  for (TargetPlan& plan : targets_) plan.runner = runner_for(*plan.target, job.runner);
}

void RunPlan::require_all_tools() const {
  Tools tools;
  for (const TargetPlan& plan : targets_) {
    const bool compiles =
        std::ranges::any_of(plan.contenders, [](auto& c) { return bool(c.user); });
    append(tools, tools_for(*plan.target, {compiles, job_.instructions, !job_.runner.empty()}));
  }
  require_tools(tools);
}

void RunPlan::prepare(TargetPlan& plan, std::size_t build_jobs) {
  const fs::path folder = guest_folder(*plan.target, scratch_, build_jobs);
  for (std::size_t i = 0; i < plan.contenders.size(); ++i) prepare(plan, i, folder);
}

void RunPlan::prepare(TargetPlan& plan, std::size_t index, const fs::path& folder) {
  Contender& contender = plan.contenders[index];
  Runner& runner = *plan.runner;
  contender.runner = &runner;
  contender.program =
      contender.user ? plan.switches[index]->link(folder) : folder / own_guest(contender);
  // Stackless fibers and the peers share guests.
  const auto first = std::ranges::find(plan.contenders, contender.program, &Contender::program);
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
