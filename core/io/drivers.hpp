// Carries out a request from a fiber, which it suspends, or from thread code, which it blocks.
#pragma once

#include <xtc_io.h>

namespace xtc::core {

int perform(xtc_io_request_t& request);

}  // namespace xtc::core
