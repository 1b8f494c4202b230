// Reads each ELF object of a user's switch. A link merges their notes, and so hides who said what.
#pragma once

#include "harness/host/toolchain/fact_table.hpp"
#include "harness/host/toolchain/switch_tools.hpp"

namespace xtc::host {

struct Inspection {
  Facts facts;
  Words new_symbols;  // for objcopy's --add-symbol: the facts refer to them
};

// `whole` is the partial link of the parts, with its symbols as yet unchanged.
Inspection inspect_objects(const SwitchTools& tools, const std::vector<SwitchPart>& parts,
                           const std::string& whole, const Words& roles);

}  // namespace xtc::host
