// Asks our own guests what they can do. That they do not answer is an InconclusiveError.
#pragma once

#include "harness/host/client/guest.hpp"
#include "harness/host/runners/runner.hpp"

namespace xtc::host {

// `guest` is a path from runner.place().
Catalog catalog_of(const Runner& runner, const std::string& guest);

// What the host's guests offer, peers included. Every check exists on every target, so this also
// says which names are valid without building anything.
Catalog host_catalog();
Words peers_in(const Catalog& catalog);

}  // namespace xtc::host
