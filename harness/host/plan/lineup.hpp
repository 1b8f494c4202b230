// Takes a job from names to guests that are ready to run, target by target.
#pragma once

#include <memory>
#include <vector>

#include "harness/host/plan/contender.hpp"
#include "harness/host/system/scratch.hpp"
#include "harness/host/toolchain/switch_build.hpp"

namespace xtc::host {

// One target's share of a job.
struct Team {
  const Target* target;
  std::unique_ptr<Runner> runner = {};
  std::vector<Contender> contenders = {};
  std::vector<std::optional<SwitchBuild>> switches = {};  // one for each contender
};

class Lineup {
 public:
  // Refuses all that is quick to refuse: wrong names, missing tools, sources that do not compile.
  explicit Lineup(const Job& job);

  std::vector<Team>& teams() { return teams_; }

  // The slow part: builds, links, places and questions the guests. Teams may do it in parallel.
  void prepare(Team& team, std::size_t build_jobs);

 private:
  void require_tools_of_teams() const;
  void prepare(Team& team, std::size_t index, const std::filesystem::path& folder);

  const Job& job_;
  Scratch scratch_;
  std::vector<Team> teams_;
};

}  // namespace xtc::host
