// SPARC V9: a new context's stack. port.S has the switch and its frame.
#pragma once

#include "substrates/asm/called.hpp"

namespace xtc::substrates::port {

struct FirstFrame {
  Entry entry;     // l0
  void* argument;  // l1
  void* l2_to_i5[12];
  void* frame_pointer;  // i6
  void* caller;         // i7
  std::uintptr_t call_site;
  void* other_argument_slots[5];
};
static_assert(sizeof(FirstFrame) == 176);

inline void make(Context& context, Stack stack, Entry entry, void* argument) {
  constexpr std::ptrdiff_t stack_bias = 2047;
  constexpr std::uintptr_t call_and_delay_slot = 8;
  auto* frame = frame_at_top<FirstFrame>(stack);
  frame->entry = entry;
  frame->argument = argument;
  frame->frame_pointer = nullptr;
  frame->caller = nullptr;
  frame->call_site = reinterpret_cast<std::uintptr_t>(xtc_asm_start) - call_and_delay_slot;
  context.sp = reinterpret_cast<std::byte*>(frame) - stack_bias;
}

}  // namespace xtc::substrates::port
