// AArch64 (AAPCS64 and Apple's variant), inline like x86_64/port.hpp.
//
// x29 is saved by hand because GCC ignores it in a clobber list. A new context's stack holds its
// argument and its entry, from sp upward.
#pragma once

#include "substrates/asm/support.hpp"
#include "substrates/za.hpp"

// Where the platform reserves x18, it belongs to the thread and is left alone.
#if defined(__APPLE__) || defined(__ANDROID__)
#define XTC_PLATFORM_CLOBBER
#else
#define XTC_PLATFORM_CLOBBER , "x18"
#endif
// Clang takes a clobber of the link register only by its role, and GCC only by its number. Only
// GCC has a name for SVE's first-fault register.
#ifdef __clang__
#define XTC_LINK_REGISTER "lr"
#define XTC_FIRST_FAULT_CLOBBER
#else
#define XTC_LINK_REGISTER "x30"
#define XTC_FIRST_FAULT_CLOBBER , "ffr"
#endif
#ifdef __ARM_FEATURE_SVE
#define XTC_SVE_CLOBBERS                                                                           \
  , "p0", "p1", "p2", "p3", "p4", "p5", "p6", "p7", "p8", "p9", "p10", "p11", "p12", "p13", "p14", \
      "p15" XTC_FIRST_FAULT_CLOBBER
#else
#define XTC_SVE_CLOBBERS
#endif

// Resumes the context in x1.
#define XTC_RESUME                           \
  XTC_WITHOUT_CALLER("x30",                  \
                     "ldp x2, x3, [x1]\n\t"  \
                     "ldr x29, [x1, 16]\n\t" \
                     "mov sp, x2\n\t"        \
                     "br x3\n\t")

namespace xtc::substrates::port {

struct Context {
  void* sp;
  Code resume;
  void* frame_pointer;
  FpControl fp_control;
};

struct FirstFrame {
  void* argument;
  Entry entry;
};

[[gnu::always_inline]] inline void make(Context& context, Stack stack, Entry entry,
                                        void* argument) {
  auto* frame = frame_at_top<FirstFrame>(stack);
  *frame = {argument, entry};
  context.sp = frame;
  context.resume = xtc_asm_start;
  context.frame_pointer = nullptr;
}

// Writing FPCR may stall the pipeline, and it seldom changes.
[[gnu::always_inline]] inline void replace(FpControl installed, FpControl wanted) {
  if (wanted.bits != installed.bits) [[unlikely]] {
    wanted.install();
  }
}

template <bool keep_fp_control>
[[gnu::always_inline]] inline void swap(Context& from, Context& to) noexcept {
  za::commit_lazy_save();
  if constexpr (keep_fp_control) {
    from.fp_control = FpControl::current();
    replace(from.fp_control, to.fp_control);
  }
  register Context* x0 asm("x0") = &from;
  register Context* x1 asm("x1") = &to;
  asm volatile(
      "mov x2, sp\n\t"
      "adr x3, 1f\n\t"
      "stp x2, x3, [x0]\n\t"
      "str x29, [x0, 16]\n\t" XTC_RESUME
      "1:\n\t"
      "hint 36"  // bti j
      : "+r"(x0), "+r"(x1)
      :
      : "memory", "cc", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13",
        "x14", "x15", "x16", "x17", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27",
        "x28", XTC_LINK_REGISTER, "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9", "v10",
        "v11", "v12", "v13", "v14", "v15", "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23",
        "v24", "v25", "v26", "v27", "v28", "v29", "v30",
        "v31" XTC_PLATFORM_CLOBBER XTC_SVE_CLOBBERS);
}

template <bool keep_fp_control>
[[gnu::always_inline]] inline void leave(Context&, Context& to) {
  za::commit_lazy_save();
  if constexpr (keep_fp_control) replace(FpControl::current(), to.fp_control);
  register Context* x1 asm("x1") = &to;
  asm volatile(XTC_RESUME : : "r"(x1) : "memory", "x2", "x3");
  __builtin_unreachable();
}

}  // namespace xtc::substrates::port

#undef XTC_PLATFORM_CLOBBER
#undef XTC_LINK_REGISTER
#undef XTC_FIRST_FAULT_CLOBBER
#undef XTC_SVE_CLOBBERS
#undef XTC_RESUME
