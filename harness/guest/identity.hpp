// What differs from one guest to the next. Each guest links one definition of each.
#pragma once

#include <vector>

#include "harness/protocol/protocol.hpp"

namespace xtc::guest {

protocol::Identity identity();
// True of a user's switch with the role `destroy`, which need not use libxtc's stacks.
bool switch_may_bring_stacks();
std::vector<protocol::PollerInfo> pollers();

}  // namespace xtc::guest
