// MIPS n64: a new context's stack. port.S has the switch and its frame.
#pragma once

#include "substrates/asm/called.hpp"

namespace xtc::substrates::port {

struct FirstFrame {
  Entry entry;     // s0
  void* argument;  // s1
  void* s2_to_s7_and_gp[7];
  void* frame_pointer;  // fp
  Code return_address;
  std::byte padding_and_floats[72];
};
static_assert(sizeof(FirstFrame) == 160);

inline constexpr auto& make = make_with_frame<FirstFrame>;

}  // namespace xtc::substrates::port
