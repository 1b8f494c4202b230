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

inline void make(Context& context, Stack stack, Entry entry, void* argument) {
  auto* frame = frame_at_top<FirstFrame>(stack);
  frame->frame_pointer = nullptr;
  frame->entry = entry;
  frame->argument = argument;
  frame->return_address = xtc_asm_start;
  context.sp = frame;
}

}  // namespace xtc::substrates::port
