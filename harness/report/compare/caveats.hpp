#pragma once

#include <string>
#include <vector>

#include "harness/report/compare/comparison.hpp"

namespace xtc::report {

// What, other than the code, may be behind these changes. Each warning says what to do.
std::vector<std::string> caveats_of(const Report& before, const Report& after,
                                    const std::vector<Change>& changes);

}  // namespace xtc::report
