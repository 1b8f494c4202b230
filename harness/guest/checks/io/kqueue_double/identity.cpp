#include "harness/guest/identity.hpp"

namespace xtc::guest {

protocol::Identity identity() { return {"kqueue-double"}; }

std::vector<protocol::PollerInfo> pollers() { return {}; }

}  // namespace xtc::guest
