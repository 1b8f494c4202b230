#pragma once

#include "harness/guest/abi/probe.hpp"

namespace xtc::guest::abi {

// That of the target which this guest is built for.
const Convention& convention();

}  // namespace xtc::guest::abi
