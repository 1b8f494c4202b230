// 64-bit POWER, ELFv2: a new context's stack. port.S has the switch and its frame.
#pragma once

#include "substrates/asm/called.hpp"

namespace xtc::substrates::port {

struct Linkage {
  void* back_chain;
  void* condition_register;
  Code return_address;
  void* toc;
};

struct FirstFrame {
  Linkage of_switch;
  Entry entry;     // r14
  void* argument;  // r15
  std::byte other_registers[464];
  Linkage outermost;
};
static_assert(offsetof(FirstFrame, outermost) == 512);

inline void make(Context& context, Stack stack, Entry entry, void* argument) {
  auto* frame = frame_at_top<FirstFrame>(stack);
  frame->entry = entry;
  frame->argument = argument;
  frame->outermost.back_chain = nullptr;
  frame->outermost.return_address = xtc_asm_start;
  context.sp = frame;
}

}  // namespace xtc::substrates::port
