// The guest's own command line, for a debugger or a script.
#pragma once

#include <string>
#include <vector>

namespace xtc::guest {

// Returns the exit status.
int run_by_hand(const std::vector<std::string>& arguments);

}  // namespace xtc::guest
