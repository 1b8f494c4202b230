#include "harness/host/plan/run_plan.hpp"

#include <algorithm>

#include "harness/host/client/catalog.hpp"
#include "harness/host/plan/peer_switch.hpp"
#include "harness/host/plan/plan.hpp"
#include "harness/host/system/parallel.hpp"
#include "harness/host/toolchain/switch_build.hpp"
#include "harness/host/toolchain/tools.hpp"

namespace xtc::host {
namespace {

namespace fs = std::filesystem;
using Kind = Subject::Kind;

std::string own_guest(const Subject& subject, GuestSet set) {
  if (subject.kind == Kind::peer) return guest_name(*subject.target, "peers", set);
  const bool own = subject.kind == Kind::own;
  return guest_name(*subject.target, own ? subject.substrate : subject.target->substrates.front(),
                    set);
}

// Does `work` for each subject. One for which it throws leaves the plan, and the others go on.
void set_up_each(TargetPlan& plan, const std::string& step,
                 const std::function<void(SubjectPlan&)>& work) {
  for (auto subject = plan.subjects.begin(); subject != plan.subjects.end();) {
    try {
      work(*subject);
      ++subject;
    } catch (const CommandError& error) {
      plan.setup_errors.push_back({*subject, step, error});
      subject = plan.subjects.erase(subject);
    }
  }
}

// The same for work that is done once for them all.
void set_up_all(TargetPlan& plan, const std::string& step, const std::function<void()>& work) {
  try {
    work();
  } catch (const CommandError& error) {
    set_up_each(plan, step, [&](const SubjectPlan&) { throw CommandError(error); });
  }
}

void describe_users_guest(const Job& job, SubjectPlan& subject, const fs::path& ours) {
  const auto describe = [&] {
    try {
      subject.catalog = Guest(subject.invocation()).describe(job.time_limit());
      subject.startup_failure.reset();
    } catch (const GuestFailure& failure) {
      subject.startup_failure = {protocol::Status::fail, failure.what()};
    }
  };
  describe();
  if (!subject.startup_failure) return;
  // The user's code is at fault only if our own guest starts, and theirs then still does not.
  Runner& runner = *subject.runner;
  subject.catalog = catalog_of(runner, runner.place(ours));
  describe();
}

// `ours` is a guest of the same set without a user's code.
void start(const Job& job, const TargetPlan& plan, SubjectPlan& subject, const fs::path& ours) {
  // Stackless fibers and the peers share guests.
  const auto first = std::ranges::find(plan.subjects, subject.program, &SubjectPlan::program);
  if (&*first != &subject) {
    subject.placed = first->placed;
    subject.catalog = first->catalog;
    return;
  }
  subject.placed = plan.runner->place(subject.program);
  if (subject.user) {
    describe_users_guest(job, subject, ours);
  } else {
    subject.catalog = catalog_of(*plan.runner, subject.placed);
  }
}

}  // namespace

RunPlan::RunPlan(const Job& job) : job_(job), all_offered_(host_catalog()) {
  const std::vector<Subject> subjects = select_subjects(job, peers_in(all_offered_));
  require_known_names(job, subjects, all_offered_);
  for (const Subject& subject : subjects) {
    if (targets_.empty() || targets_.back().target != subject.target) {
      targets_.push_back({subject.target});
    }
    targets_.back().subjects.push_back({subject});
    const std::optional<Subject> its_switch = switch_of_peer(subject);
    const auto is_needed = [&](GuestSet set) {
      return needs_guest(job, {*its_switch}, set, all_offered_);
    };
    if (its_switch && std::ranges::any_of(all_guest_sets, is_needed)) {
      targets_.back().subjects.push_back({*its_switch});
    }
  }
  if (!job.runner.empty() && targets_.size() > 1) {
    throw InputError("--runner reaches one machine: give it one --target");
  }
  require_all_tools();
  compile_switches();

  for (TargetPlan& plan : targets_) {
    if (plan.subjects.empty()) continue;
    plan.guests.emplace(*plan.target, scratch_.new_folder());
    set_up_all(plan, "start", [&] { plan.runner = runner_for(*plan.target, job.runner); });
    for (SubjectPlan& subject : plan.subjects) subject.runner = plan.runner.get();
  }
}

void RunPlan::require_all_tools() const {
  Tools tools;
  for (const TargetPlan& plan : targets_) {
    const bool compiles = std::ranges::any_of(plan.subjects, [](auto& c) { return bool(c.user); });
    append(tools, tools_for(*plan.target, {compiles, job_.instructions, !job_.runner.empty()}));
  }
  require_tools(tools);
}

void RunPlan::compile_switches() {
  parallel_for(targets_.size(), processor_count(), [&](std::size_t index) {
    set_up_each(targets_[index], "build", [&](SubjectPlan& subject) {
      if (!subject.user) return;
      subject.build =
          std::make_shared<SwitchBuild>(*subject.user, *subject.target, scratch_.new_folder());
    });
  });
  Words compiled;
  for (const TargetPlan& plan : targets_) {
    for (const SubjectPlan& subject : plan.subjects) compiled.push_back(subject.substrate);
  }
  for (const TargetPlan& plan : targets_) {
    for (const SetupError& failed : plan.setup_errors) {
      if (!contains(compiled, failed.subject.substrate)) throw CommandError(failed.error);
    }
  }
}

void RunPlan::require_no_setup_error() const {
  for (const TargetPlan& plan : targets_) {
    if (!plan.setup_errors.empty()) throw CommandError(plan.setup_errors.front().error);
  }
}

fs::path RunPlan::link_users_guest(const SubjectPlan& subject, const fs::path& folder) {
  // Each link writes the same file.
  const fs::path linked = subject.build->link(folder);
  fs::path guest = scratch_.new_folder() / linked.filename();
  fs::rename(linked, guest);
  return guest;
}

bool RunPlan::needs(const TargetPlan& plan, GuestSet set) const {
  return std::ranges::any_of(plan.subjects, [&](const SubjectPlan& subject) {
    return needs_guest(job_, subject, set, all_offered_);
  });
}

bool RunPlan::prepare(TargetPlan& plan, GuestSet set, std::size_t build_jobs) {
  const auto needs_it = [&](const SubjectPlan& subject) {
    return needs_guest(job_, subject, set, all_offered_);
  };
  if (!needs(plan, set)) return false;
  fs::path folder;
  set_up_all(plan, "build", [&] { folder = plan.guests->folder(set, build_jobs); });
  set_up_each(plan, "build", [&](SubjectPlan& subject) {
    if (!needs_it(subject)) return;
    subject.program =
        subject.user ? link_users_guest(subject, folder) : folder / own_guest(subject, set);
  });
  set_up_each(plan, "start", [&](SubjectPlan& subject) {
    if (needs_it(subject)) start(job_, plan, subject, folder / own_guest(subject, set));
  });
  return needs(plan, set);
}

}  // namespace xtc::host
