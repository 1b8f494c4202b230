// 64-bit POWER, ELFv1: a new context's stack. port.S has the switch and its frame.
#pragma once

#include "substrates/asm/powerpc.hpp"

namespace xtc::substrates::port {

struct FirstFrame {
  SwitchFrame of_switch;
  // The outermost frame: the linkage area, and the parameter save area that every call must have.
  void* back_chain;
  void* condition_register;
  const void* return_address;
  std::byte rest_of_linkage_and_parameters[88];
};
static_assert(sizeof(FirstFrame) == 528 + 112);

inline void make(Context& context, Stack stack, Entry entry, void* argument) {
  auto* frame = frame_at_top<FirstFrame>(stack);
  frame->of_switch.prepare(entry, argument);
  frame->back_chain = nullptr;
  // A pointer to a function is to its descriptor, whose first word is the address of the code.
  frame->return_address = *reinterpret_cast<const void* const*>(xtc_asm_start);
  context.sp = frame;
}

}  // namespace xtc::substrates::port
