// 32-bit POWER, System V: a new context's stack. port.S has the switch and its frame.
#pragma once

#include "substrates/asm/powerpc.hpp"

namespace xtc::substrates::port {

struct FirstFrame {
  SwitchFrame of_switch;
  // The outermost frame.
  void* back_chain;
  Code return_address;
};
static_assert(sizeof(FirstFrame) == 464 + 16);

inline void make(Context& context, Stack stack, Entry entry, void* argument) {
  auto* frame = frame_at_top<FirstFrame>(stack);
  frame->of_switch.prepare(entry, argument);
  frame->back_chain = nullptr;
  frame->return_address = xtc_asm_start;
  context.sp = frame;
}

}  // namespace xtc::substrates::port
