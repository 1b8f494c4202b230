// RISC-V LP64D: a new context's stack. port.S has the switch and its frame.
#pragma once

#include "substrates/asm/called.hpp"

namespace xtc::substrates::port {

struct FirstFrame {
  void* frame_pointer;  // s0
  Entry entry;          // s1
  void* argument;       // s2
  std::byte other_registers[168];
  Code return_address;
  std::byte padding[8];
};
static_assert(sizeof(FirstFrame) == 208);

inline constexpr auto& make = make_with_frame<FirstFrame>;

}  // namespace xtc::substrates::port
