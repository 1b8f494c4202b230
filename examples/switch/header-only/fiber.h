// A header-only fiber library for x86-64, with static functions and an interface of its own.
// It leaves floating-point control to the thread, so its manifest waives that. It switches no
// shadow stack, so it must not be compiled with -fcf-protection=full, as some distributions do
// unasked.
#pragma once

#include <stddef.h>
#include <stdint.h>

struct fiber {
  void** sp;
};

// The compiler refuses a clobber that names a register which it may not use.
#ifdef __AVX512F__
#define FIBER_AVX512_CLOBBERS                                                                   \
  , "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23", "xmm24", "xmm25",   \
      "xmm26", "xmm27", "xmm28", "xmm29", "xmm30", "xmm31", "k0", "k1", "k2", "k3", "k4", "k5", \
      "k6", "k7"
#else
#define FIBER_AVX512_CLOBBERS
#endif

#ifdef __GCC_HAVE_DWARF2_CFI_ASM
#define FIBER_CFI(directives) directives "\n"
#else
#define FIBER_CFI(directives)
#endif

// Another fiber may change any register. The compiler saves those that it needs, because all are
// listed as clobbered, or as operands that change.
static inline void fiber_jump(struct fiber* to, struct fiber* from) {
  __asm__ volatile(
      FIBER_CFI(".cfi_remember_state; .cfi_undefined rip")  // a profiler's backtrace ends here
      "leaq -128(%%rsp), %%rsp\n"                           // step over the red zone
      "pushq %%rbp\n"
      "leaq 1f(%%rip), %%rax\n"
      "pushq %%rax\n"
      "movq %%rsp, (%1)\n"
      "movq (%0), %%rsp\n"
      "popq %%rax\n"
      "popq %%rbp\n"
      "movq (%%rsp), %%rdi\n"  // a new fiber's argument
      "leaq 8(%%rsp), %%rsp\n"
      "jmpq *%%rax\n"
      "1: endbr64\n"
      "leaq 120(%%rsp), %%rsp\n" FIBER_CFI(".cfi_restore_state")
      : "+D"(to), "+S"(from)
      :
      : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "xmm0",
        "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11",
        "xmm12", "xmm13", "xmm14", "xmm15", "st", "st(1)", "st(2)", "st(3)", "st(4)", "st(5)",
        "st(6)", "st(7)", "memory", "cc" FIBER_AVX512_CLOBBERS);
}

static inline void fiber_init(struct fiber* fiber, char* stack_top, void (*entry)(void*),
                              void* argument) {
  void** sp = (void**)((uintptr_t)stack_top & ~(uintptr_t)15);
  *--sp = NULL;  // a return address that ends a backtrace
  *--sp = argument;
  *--sp = NULL;  // rbp
  *--sp = (void*)entry;
  fiber->sp = sp;
}
