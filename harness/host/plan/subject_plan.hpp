#pragma once

#include <filesystem>
#include <string>

#include "harness/host/client/guest.hpp"
#include "harness/host/runners/runner.hpp"
#include "harness/host/selection/subjects.hpp"

namespace xtc::host {

class SwitchBuild;

// A subject, and the guest that runs it.
struct SubjectPlan : Subject {
  Runner* runner = nullptr;
  std::filesystem::path program = {};  // its guest, on this machine
  std::string placed = {};             // the same, where the runner finds it
  Catalog catalog = {};

  std::shared_ptr<const SwitchBuild> build = {};          // of a user's switch
  std::optional<protocol::Verdict> startup_failure = {};  // if the user's code dies before main()
  int hung_checks = 0;
  bool glue_in_doubt = true;  // until it has switched, or the user has been told
  bool copies_stacks = false;

  Invocation invocation() const { return runner->invocation(placed); }
};

}  // namespace xtc::host
