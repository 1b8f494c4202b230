// Which substrates to run on which targets: --target, --substrate, --source and --against.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "harness/host/selection/job.hpp"

namespace xtc::host {

inline constexpr const char* stackless_substrate = "stackless";

// One substrate on one target.
struct Subject {
  // A peer is timed in the peers' guest. Its switch may be verified too, as if it were a user's.
  enum class Kind { own, stackless, peer, peer_switch, user };

  const Target* target;
  std::string substrate;
  Kind kind;
  bool named = false;  // by the user, rather than by a default or by `all`
  std::shared_ptr<const UserSwitch> user = {};
  bool is_baseline = false;  // of --against

  // The arguments that select it alone.
  Words options() const;
};

// Takes names, aliases, triples, `host`, `all` and `extra`. The default is the host.
std::vector<const Target*> select_targets(const Words& lists);

// Grouped by target, the host first. `peers` are those that the host's guest was built with.
// A name that selects nothing is an InputError.
std::vector<Subject> select_subjects(const Job& job, const Words& peers);

}  // namespace xtc::host
