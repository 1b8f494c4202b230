// Every command. Each is defined in the file of its name.
#pragma once

#include "harness/cli/command.hpp"

namespace xtc::cli {

inline std::vector<Command> all_commands() {
  return {
      // In the order of --help.
  };
}

}  // namespace xtc::cli
