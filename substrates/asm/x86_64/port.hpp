// x86-64 System V, inline.
//
// The switch saves only what a compiler cannot be told is clobbered: the stack pointer, the frame
// pointer and the place to resume. The compiler then spills just the values that are live at that
// call site. Nothing is pushed, so the red zone is safe, and a signal finds a valid stack at every
// instruction. Each call site has its own indirect jump for the branch predictor to learn, and
// with no call or ret the return predictor is left as it was.
//
// A new context's stack, which looks as if xtc_asm_outermost had just called `entry`:
//
//     top ->  +-------------------+
//             | entry             |
//             | argument          |
//             | xtc_asm_outermost |  <- sp, 8 mod 16
//             +-------------------+
#pragma once

#include "substrates/asm/support.hpp"

XTC_ASM_ROUTINE void xtc_asm_outermost();
XTC_ASM_ROUTINE int xtc_asm_return(int value);
#define XTC_PORT_RETURNS_BY_JUMP

#if defined(__CET__) && (__CET__ & 1)
#define XTC_LANDING_PAD "endbr64"
#else
#define XTC_LANDING_PAD ""
#endif

// GCC refuses a clobber that names a register which the selected processor lacks.
#ifdef __AVX512F__
#define XTC_AVX512_CLOBBERS                                                                     \
  , "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23", "xmm24", "xmm25",   \
      "xmm26", "xmm27", "xmm28", "xmm29", "xmm30", "xmm31", "k0", "k1", "k2", "k3", "k4", "k5", \
      "k6", "k7"
#else
#define XTC_AVX512_CLOBBERS
#endif
#ifdef __APX_F__
#define XTC_APX_CLOBBERS                                                                       \
  , "r16", "r17", "r18", "r19", "r20", "r21", "r22", "r23", "r24", "r25", "r26", "r27", "r28", \
      "r29", "r30", "r31"
#else
#define XTC_APX_CLOBBERS
#endif

// Resuming the context in rsi, in two halves. With the loads ahead of a switch's stores, a yield
// takes a fifth less time on Zen 5.
#define XTC_LOAD             \
  "movq 0(%%rsi), %%rcx\n\t" \
  "movq 8(%%rsi), %%rdx\n\t" \
  "movq 16(%%rsi), %%rsi\n\t"
#define XTC_RESUME                           \
  XTC_WITHOUT_CALLER("%%rip",                \
                     "movq %%rcx, %%rsp\n\t" \
                     "movq %%rsi, %%rbp\n\t" \
                     "jmpq *%%rdx\n\t")

namespace xtc::substrates::port {

struct Context {
  void* sp;
  Code resume;
  void* frame_pointer;
  FpControl fp_control;
};

struct FirstFrame {
  std::uintptr_t return_address;
  void* argument;
  Entry entry;
};

[[gnu::always_inline]] inline void make(Context& context, Stack stack, Entry entry,
                                        void* argument) {
  auto* frame = frame_at_top<FirstFrame>(stack);
  // Unwinders look up the byte before a return address.
  *frame = {reinterpret_cast<std::uintptr_t>(xtc_asm_outermost) + 1, argument, entry};
  context.sp = frame;
  context.resume = xtc_asm_start;
  context.frame_pointer = nullptr;
}

template <bool keep_fp_control>
[[gnu::always_inline]] inline void swap(Context& from, Context& to) noexcept {
  if constexpr (keep_fp_control) {
    from.fp_control.save();
    to.fp_control.replace(from.fp_control);
  }
  Context* rdi = &from;
  Context* rsi = &to;
  asm volatile(XTC_LOAD
               "leaq 1f(%%rip), %%rax\n\t"
               "movq %%rsp, 0(%%rdi)\n\t"
               "movq %%rax, 8(%%rdi)\n\t"
               "movq %%rbp, 16(%%rdi)\n\t" XTC_RESUME "1:\n\t" XTC_LANDING_PAD
               : "+D"(rdi), "+S"(rsi)
               :
               : "memory", "cc", "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13",
                 "r14", "r15", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7",
                 "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", "mm0", "mm1",
                 "mm2", "mm3", "mm4", "mm5", "mm6", "mm7", "st", "st(1)", "st(2)", "st(3)", "st(4)",
                 "st(5)", "st(6)", "st(7)" XTC_AVX512_CLOBBERS XTC_APX_CLOBBERS);
}

template <bool keep_fp_control>
[[gnu::always_inline]] inline void leave(Context&, Context& to) {
  if constexpr (keep_fp_control) to.fp_control.install();
  asm volatile(XTC_LOAD XTC_RESUME : : "S"(&to) : "memory");
  __builtin_unreachable();
}

}  // namespace xtc::substrates::port

#undef XTC_LANDING_PAD
#undef XTC_AVX512_CLOBBERS
#undef XTC_APX_CLOBBERS
#undef XTC_LOAD
#undef XTC_RESUME
