#pragma once

#include <array>

#include "harness/host/system/process.hpp"

namespace xtc::host {

// Starts a session leader on these standard input, output and error, and returns its process id.
// The caller must reap it. Use Child, which does.
int spawn(const Invocation& invocation, const std::array<int, 3>& standard_streams);

}  // namespace xtc::host
