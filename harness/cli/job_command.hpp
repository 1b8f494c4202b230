// What `run`, `verify` and `bench` share: their options, and what becomes of the report.
#pragma once

#include "harness/cli/command.hpp"

namespace xtc::cli {

struct Stages {
  bool verify = false;
  bool measure = false;
};

// Adds the options of these stages to `command`, and the work.
Command job_command(Command command, Stages stages);

}  // namespace xtc::cli
