// i386 System V: a new context's stack, and floating-point control. That is swapped here because
// only some of these processors have MXCSR, and FpControl knows which. port.S has the rest.
#pragma once

#include "substrates/asm/support.hpp"

namespace xtc::substrates::port {

struct Context {
  void* sp;
  FpControl fp_control;
};

XTC_ASM_ROUTINE [[gnu::regparm(2)]] void xtc_asm_swap_lean(Context* from, Context* to) noexcept;

struct FirstFrame {
  Entry entry;  // edi
  void* esi_and_ebx[2];
  void* frame_pointer;  // ebp
  Code return_address;
  void* argument;  // where esp points, 0 mod 16, as xtc_asm_start calls `entry`
  std::byte padding[12];
};
static_assert(sizeof(FirstFrame) - offsetof(FirstFrame, argument) == 16);

inline void make(Context& context, Stack stack, Entry entry, void* argument) {
  auto* frame = frame_at_top<FirstFrame>(stack);
  frame->entry = entry;
  frame->frame_pointer = nullptr;
  frame->return_address = xtc_asm_start;
  frame->argument = argument;
  context.sp = frame;
}

template <bool keep_fp_control>
[[gnu::always_inline]] inline void swap(Context& from, Context& to) noexcept {
  if constexpr (keep_fp_control) {
    from.fp_control.save();
    to.fp_control.replace(from.fp_control);
  }
  xtc_asm_swap_lean(&from, &to);
}

template <bool keep_fp_control>
[[gnu::always_inline]] inline void leave(Context& from, Context& to) {
  if constexpr (keep_fp_control) to.fp_control.install();
  xtc_asm_swap_lean(&from, &to);
  __builtin_unreachable();
}

}  // namespace xtc::substrates::port
