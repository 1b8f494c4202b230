#pragma once

#include <optional>

#include "harness/host/selection/subjects.hpp"

namespace xtc::host {

// The subject that verifies a peer's switch, if it has one that fits a shape. That takes a
// compiler, which a run on the host otherwise does not: without one, only a named peer has it.
std::optional<Subject> switch_of_peer(const Subject& peer);

}  // namespace xtc::host
