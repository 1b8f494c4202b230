// For checks of how libxtc lays stacks out.
#pragma once

namespace xtc::guest {

// libxtc does not lay out the stacks of Win32 fibers.
void skip_if_system_makes_stacks();

// Call it near the top of a fiber's stack.
void require_own_guard();

}  // namespace xtc::guest
