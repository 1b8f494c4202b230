#pragma once

#include "harness/cli/command.hpp"

namespace xtc::cli {

// A bash script that completes commands, options and their values.
std::string bash_completion(const std::vector<Command>& commands);

}  // namespace xtc::cli
