// The table of what the host read in a user's objects.
#pragma once

#include <string>
#include <vector>

#include "harness/protocol/object_facts.hpp"

extern "C" const xtc::protocol::ObjectFact xtc_object_facts[];

namespace xtc::guest::abi {

using protocol::Claim;
using protocol::ObjectFact;
using protocol::Topic;

std::vector<ObjectFact> facts_about(Topic topic);

// Their texts: "a.S, b.S and 3 more". Empty if there are none.
std::string listed(Topic topic);

// Skips the check unless the guest was linked with ELF objects of a user's.
void require_objects();
// Skips it if one could not be read. For a check that has found nothing in the others.
void require_all_read();

}  // namespace xtc::guest::abi
