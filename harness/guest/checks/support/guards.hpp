// For checks of how libxtc lays stacks out.
#pragma once

namespace xtc::guest {

// libxtc does not guard the stacks that a user's switch allocates.
void skip_if_switch_brings_stacks();
// Nor does it lay out those of Win32 fibers.
void skip_if_system_makes_stacks();

// Call it near the top of a fiber's stack.
void require_own_guard();

}  // namespace xtc::guest
