// `asm` and `asm-lean`: one hand-written switch per ABI, with or without floating-point control.
//
// A port is a folder beside this file. Its port.hpp defines, in namespace `port`:
//
//   Context                              with members `sp` and `fp_control`
//   make(context, stack, entry, argument)
//   swap<keep_fp_control>(from, to)
//   leave<keep_fp_control>(from, to)
//
// x86_64/port.hpp explains the inline design, and called.hpp the one that most ports share.
#pragma once

#include "substrates/substrate.hpp"

#include XTC_ASM_PORT_HEADER

namespace xtc::substrates {

template <bool keep_fp_control>
struct BasicAsm {
  using Context = port::Context;

  static constexpr const char* name = keep_fp_control ? "asm" : "asm-lean";
  static constexpr Guarantees guarantees{.fp_control = keep_fp_control};
  static constexpr bool owns_stacks = false;
  static constexpr bool saves_anywhere = true;

  static constexpr std::size_t context_size() { return sizeof(Context); }
  static void adopt_thread(Context& context) { context.sp = nullptr; }
  static void release_thread(Context&) {}

  [[gnu::always_inline]] static bool make(Context& context, Stack stack, Entry entry,
                                          void* argument, FpControl fp_control) {
    port::make(context, stack, entry, argument);
    if constexpr (keep_fp_control) context.fp_control = fp_control;
    return true;
  }
  static void destroy(Context&) {}

  [[gnu::always_inline]] static void swap(Context& from, Context& to) {
    port::swap<keep_fp_control>(from, to);
  }
  [[gnu::always_inline]] static void leave(Context& from, Context& to) {
    port::leave<keep_fp_control>(from, to);
  }

#ifdef XTC_PORT_RETURNS_BY_JUMP
  [[gnu::always_inline]] static int return_by_jump(int value) { return xtc_asm_return(value); }
#endif
};

using Asm = BasicAsm<true>;
using AsmLean = BasicAsm<false>;

}  // namespace xtc::substrates
