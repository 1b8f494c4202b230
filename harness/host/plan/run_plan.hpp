// Takes a job from names to guests that are ready to run, target by target.
#pragma once

#include <memory>
#include <vector>

#include "harness/host/plan/subject_plan.hpp"
#include "harness/host/system/scratch.hpp"
#include "harness/host/toolchain/guest_build.hpp"
#include "harness/utility/error.hpp"

namespace xtc::host {

// Why a substrate, or what was left of its work, could not be run on a target.
struct SetupError {
  Subject subject;
  std::string step;  // "build" or "start"
  CommandError error;
};

// One target's share of a job.
struct TargetPlan {
  const Target* target;
  std::unique_ptr<Runner> runner = {};
  std::vector<SubjectPlan> subjects = {};
  std::vector<SetupError> setup_errors = {};  // of those that have left `subjects`
  std::optional<GuestBuild> guests = {};
};

class RunPlan {
 public:
  // Refuses all that is quick to refuse: wrong names, missing tools, a switch that compiles for
  // none of its targets.
  explicit RunPlan(const Job& job);

  std::vector<TargetPlan>& targets() { return targets_; }

  bool needs(const TargetPlan& plan, GuestSet set) const;

  // The slow part: builds, links, places and questions the guests of one set, for the subjects
  // that need them. Returns whether any does. Targets may do it in parallel.
  bool prepare(TargetPlan& plan, GuestSet set, std::size_t build_jobs);

  // Throws the first setup error, if there is one.
  void require_no_setup_error() const;

 private:
  void require_all_tools() const;
  void compile_switches();
  std::filesystem::path link_users_guest(const SubjectPlan& subject,
                                         const std::filesystem::path& folder);

  const Job& job_;
  Catalog all_offered_;
  Scratch scratch_;
  std::vector<TargetPlan> targets_;
};

}  // namespace xtc::host
