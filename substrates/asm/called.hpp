// The C++ half of a port whose switch is a routine in its port.S. The routine keeps the
// callee-saved registers on the suspended stack; `make` forges such a frame.
#pragma once

#include "substrates/asm/support.hpp"

namespace xtc::substrates::port {

// Each port.S knows these offsets.
struct Context {
  void* sp;
  FpControl fp_control;
};

// Two ways into one routine: the first swaps floating-point control and falls into the second.
XTC_ASM_ROUTINE void xtc_asm_swap(Context* from, Context* to) noexcept;
XTC_ASM_ROUTINE void xtc_asm_swap_lean(Context* from, Context* to) noexcept;

template <bool keep_fp_control>
[[gnu::always_inline]] inline void swap(Context& from, Context& to) noexcept {
  if constexpr (keep_fp_control) {
    xtc_asm_swap(&from, &to);
  } else {
    xtc_asm_swap_lean(&from, &to);
  }
}

template <bool keep_fp_control>
[[gnu::always_inline]] inline void leave(Context& from, Context& to) {
  swap<keep_fp_control>(from, to);
  __builtin_unreachable();
}

// `make`, for a port whose first frame needs only these members set.
template <class FirstFrame>
inline void make_with_frame(Context& context, Stack stack, Entry entry, void* argument) {
  auto* frame = frame_at_top<FirstFrame>(stack);
  frame->frame_pointer = nullptr;
  frame->entry = entry;
  frame->argument = argument;
  frame->return_address = xtc_asm_start;
  context.sp = frame;
}

}  // namespace xtc::substrates::port
