// What differs from one guest to the next. Each guest links one definition of each.
#pragma once

#include <vector>

#include "harness/protocol/protocol.hpp"

namespace xtc::guest {

protocol::Identity identity();
std::vector<protocol::PollerInfo> pollers();

}  // namespace xtc::guest
