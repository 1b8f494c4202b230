#include "harness/guest/abi/objects/protection.hpp"

namespace xtc::guest::abi {

const Protection* protection() { return nullptr; }

}  // namespace xtc::guest::abi
