// For checks of the C++ API.
#pragma once

#include <xtc/xtc.hpp>

#include <chrono>

#include "harness/guest/checks/support.hpp"
#include "harness/guest/checks/support/thrown.hpp"

namespace xtc::guest {

using namespace std::chrono_literals;

}  // namespace xtc::guest
