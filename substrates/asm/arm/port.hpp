// 32-bit Arm, hard float: a new context's stack. port.S has the switch and its frame.
#pragma once

#include "substrates/asm/called.hpp"

namespace xtc::substrates::port {

struct FirstFrame {
  std::byte vfp_registers[64];
  Entry entry;     // r4
  void* argument;  // r5
  void* r6;
  void* thumb_frame_pointer;  // r7
  void* r8_to_r10[3];
  void* arm_frame_pointer;  // r11
  void* padding;
  Code return_address;
};
static_assert(sizeof(FirstFrame) == 104);

inline void make(Context& context, Stack stack, Entry entry, void* argument) {
  auto* frame = frame_at_top<FirstFrame>(stack);
  frame->entry = entry;
  frame->argument = argument;
  frame->thumb_frame_pointer = nullptr;
  frame->arm_frame_pointer = nullptr;
  frame->return_address = xtc_asm_start;
  context.sp = frame;
}

}  // namespace xtc::substrates::port
