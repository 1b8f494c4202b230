// For a guest without libxtc.
#include "harness/guest/identity.hpp"

namespace xtc::guest {

std::vector<protocol::PollerInfo> pollers() { return {}; }

}  // namespace xtc::guest
