// Windows x64: a new context's stack. port.S has the switch and its frame.
#pragma once

#include "substrates/asm/called.hpp"

namespace xtc::substrates::port {

struct FirstFrame {
  std::byte xmm_registers[160];
  std::uintptr_t exception_list;
  void* stack_base;
  void* stack_limit;
  void* deallocation_stack;
  void* inherited_fields_and_padding[3];
  void* argument;  // rsi
  Entry entry;     // rdi
  void* rbx_and_r12_to_r15[5];
  void* frame_pointer;  // rbp
  Code return_address;
  std::byte home_area_and_padding[40];
  Code no_caller;
};
static_assert(offsetof(FirstFrame, return_address) == 280 && sizeof(FirstFrame) % 16 == 0);

inline void make(Context& context, Stack stack, Entry entry, void* argument) {
  constexpr auto end_of_exception_list = ~std::uintptr_t{0};
  auto* frame = frame_at_top<FirstFrame>(stack);
  frame->exception_list = end_of_exception_list;
  frame->stack_base = stack.base + stack.size;
  frame->stack_limit = stack.base;
  frame->deallocation_stack = stack.base;
  frame->argument = argument;
  frame->entry = entry;
  frame->frame_pointer = nullptr;
  frame->return_address = xtc_asm_start;
  frame->no_caller = nullptr;
  context.sp = frame;
}

}  // namespace xtc::substrates::port
