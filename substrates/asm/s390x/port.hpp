// s390x: a new context's stack. port.S has the switch and its frame.
#pragma once

#include "substrates/asm/called.hpp"

namespace xtc::substrates::port {

struct FirstFrame {
  void* frame_pointer;  // the back chain
  std::byte reserved_and_f8_to_f11[40];
  Entry entry;     // r6
  void* argument;  // r7
  void* r8_to_r13[6];
  Code return_address;  // r14
  std::byte r15_and_f12_to_f15[40];
};
static_assert(sizeof(FirstFrame) == 160);

// Once the switch has read it, the frame serves as the save area that `entry` is owed.
inline constexpr auto& make = make_with_frame<FirstFrame>;

}  // namespace xtc::substrates::port
