#include "harness/guest/identity.hpp"

namespace xtc::guest {

protocol::Identity identity() { return {"kqueue-double"}; }

bool switch_may_bring_stacks() { return false; }

std::vector<protocol::PollerInfo> pollers() { return {}; }

}  // namespace xtc::guest
