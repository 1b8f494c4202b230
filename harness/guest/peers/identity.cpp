#include "harness/guest/identity.hpp"

namespace xtc::guest {

protocol::Identity identity() { return {"peers"}; }

std::vector<protocol::PollerInfo> pollers() { return {}; }

}  // namespace xtc::guest
