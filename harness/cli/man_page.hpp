#pragma once

#include "harness/cli/command.hpp"

namespace xtc::cli {

// xtcbench(1) in roff, from the same descriptions as --help.
std::string man_page(const std::vector<Command>& commands);

}  // namespace xtc::cli
