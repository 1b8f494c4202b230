// Each lives with its own check. abi/signal applies them all again.
#pragma once

#include "harness/guest/abi/rig.hpp"

namespace xtc::guest::abi {

void inspect_registers(const Hop& hop, Defects& defects);
void inspect_entry(const Hop& hop, Defects& defects);
void inspect_fp_control(const Hop& hop, Defects& defects);
void inspect_teb(const Hop& hop, Defects& defects);

void inspect_reserved_registers(const Hop& hop, Defects& defects);

// x86's direction flag and x87 stack, which must be clean at an entry as at a return.
void inspect_flags(const Hop& hop, Defects& defects);

}  // namespace xtc::guest::abi
