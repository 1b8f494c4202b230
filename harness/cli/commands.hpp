// Every command. Each is defined in the file of its name.
#pragma once

#include "harness/cli/command.hpp"

namespace xtc::cli {

Command run_command();
Command verify_command();
Command watch_command();
Command bench_command();
Command compare_command();
Command report_command();
Command merge_command();
Command list_command();
Command doctor_command();
Command generate_command();

// In the order of --help.
inline std::vector<Command> all_commands() {
  return {
      run_command(),    verify_command(), watch_command(), bench_command(),  compare_command(),
      report_command(), merge_command(),  list_command(),  doctor_command(), generate_command(),
  };
}

}  // namespace xtc::cli
