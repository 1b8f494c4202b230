// What the scheduler does for debuggers.
#pragma once

#include <cstddef>

namespace xtc::core {

// Sets xtc_debug_layout. The call also keeps inspect/layout.cpp in a static link.
void publish_layout();

// Where a suspended fiber's context has its registers. It belongs to fibers/switching.cpp.
struct ContextLayout {
  bool is_known = false;  // only for the ports that switch inline
  std::size_t stack_pointer = 0;
  std::size_t program_counter = 0;
  std::size_t frame_pointer = 0;
};
extern const ContextLayout context_layout;

}  // namespace xtc::core
