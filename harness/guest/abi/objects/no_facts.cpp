// In an archive, so that it is linked only where nothing else gives the table.
#include "harness/guest/abi/objects/facts.hpp"

const xtc::protocol::ObjectFact xtc_object_facts[] = {{}};
