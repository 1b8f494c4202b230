// LoongArch LP64D: a new context's stack. port.S has the switch and its frame.
#pragma once

#include "substrates/asm/called.hpp"

namespace xtc::substrates::port {

struct FirstFrame {
  void* frame_pointer;  // fp
  Entry entry;          // s0
  void* argument;       // s1
  std::byte other_registers[120];
  Code return_address;
  std::byte padding[8];
};
static_assert(sizeof(FirstFrame) == 160);

inline constexpr auto& make = make_with_frame<FirstFrame>;

}  // namespace xtc::substrates::port
