// A header-only fiber library for x86-64, with static functions and an interface of its own.
// It leaves floating-point control to the thread, so its manifest waives that.
#pragma once

#include <stddef.h>
#include <stdint.h>

struct fiber {
  void** sp;
};

// The compiler saves the callee-saved registers, because they are listed as clobbered.
static inline void fiber_jump(struct fiber* to, struct fiber* from) {
  __asm__ volatile(
      "leaq -128(%%rsp), %%rsp\n"  // step over the red zone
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
      "1: leaq 120(%%rsp), %%rsp\n"
      : "+D"(to), "+S"(from)
      :
      : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "xmm0",
        "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11",
        "xmm12", "xmm13", "xmm14", "xmm15", "memory", "cc");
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
