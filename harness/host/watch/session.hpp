// Runs the program to its end under the stub, and answers each of its stops.
#pragma once

#include "harness/host/watch/calls.hpp"
#include "harness/host/watch/launch.hpp"
#include "harness/host/watch/routines.hpp"

namespace xtc::host::watch {

struct Outcome {
  Findings findings;
  Words files = {};                   // of every module that was loaded
  Words present = {};                 // the routines that were found in them
  std::optional<Ending> ending = {};  // nothing if the time ran out
};

struct Settings {
  std::size_t calls;  // of each routine, to plant patterns in
  Deadline deadline;
  bool output_to_stderr;
};

Outcome run_session(const Program& program, const RoutineNames& names, Settings settings);

}  // namespace xtc::host::watch
