#pragma once

#include <filesystem>
#include <string>

#include "harness/host/dialogue/guest.hpp"
#include "harness/host/runners/runner.hpp"
#include "harness/host/selection/subjects.hpp"

namespace xtc::host {

// A subject that is ready to run.
struct Contender : Subject {
  Runner* runner = nullptr;
  std::filesystem::path program = {};  // its guest, on this machine
  std::string placed = {};             // the same, where the runner finds it
  Catalog catalog = {};

  Invocation invocation() const { return runner->invocation(placed); }
};

}  // namespace xtc::host
