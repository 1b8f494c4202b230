// Takes a job from names to guests that are ready to run, target by target.
#pragma once

#include <memory>
#include <vector>

#include "harness/host/plan/contender.hpp"
#include "harness/host/system/scratch.hpp"
#include "harness/host/toolchain/switch_build.hpp"

namespace xtc::host {

// One target's share of a job.
struct TargetPlan {
  const Target* target;
  std::unique_ptr<Runner> runner = {};
  std::vector<Contender> contenders = {};
  std::vector<std::optional<SwitchBuild>> switches = {};  // one for each contender
};

class RunPlan {
 public:
  // Refuses all that is quick to refuse: wrong names, missing tools, sources that do not compile.
  explicit RunPlan(const Job& job);

  std::vector<TargetPlan>& targets() { return targets_; }

  // The slow part: builds, links, places and questions the guests. Targets may do it in parallel.
  void prepare(TargetPlan& plan, std::size_t build_jobs);

 private:
  void require_all_tools() const;
  void prepare(TargetPlan& plan, std::size_t index, const std::filesystem::path& folder);

  const Job& job_;
  Scratch scratch_;
  std::vector<TargetPlan> targets_;
};

}  // namespace xtc::host
