// A second copy of a user's code, in which the switch is inlined into the functions of
// harness/guest/abi/inlined/. The first copy, which all other checks run, stays as it was compiled.
#pragma once

#include <variant>

#include "harness/host/toolchain/fact_table.hpp"
#include "harness/host/toolchain/switch_tools.hpp"

namespace xtc::host {

// The one symbol that the copy exports.
constexpr const char* inlined_table = "xtc_inlined";

// The copy's object, or why there is none. `defined` are the first copy's symbols.
std::variant<std::string, Fact> build_inlined_copy(const SwitchTools& tools,
                                                   const std::vector<SwitchPart>& parts,
                                                   const Symbols& defined);

}  // namespace xtc::host
