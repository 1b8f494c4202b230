#define FROM %rcx
#define TO %rdx
#define SP %rsp
#define AX %rax
#include "x86.inc"

.macro registers
  bank movq, movq, 8, rbx, rbp, rdi, rsi, r12, r13, r14, r15
  bank movups, movups, 16, xmm6, xmm7, xmm8, xmm9, xmm10, xmm11, xmm12, xmm13, xmm14, xmm15
.endm

.macro halve r
  movq %\r, %\r
.endm

.macro swap_teb field, offset
  movq %gs:\field, %rax
  movq %rax, \offset(FROM)
  movq \offset(TO), %rax
  movq %rax, %gs:\field
.endm

// Wine's exception list is left alone on purpose: that must not be held against a switch.
function xtc_context_switch
#ifdef FAULT_stale_unwind
  .seh_proc xtc_context_switch
  .seh_setframe %rbp, 0
  .seh_endprologue
#endif
#ifndef FAULT_teb_base
  swap_teb 0x8, STACK_BASE
#endif
#ifndef FAULT_teb_limit
  swap_teb 0x10, STACK_LIMIT
#endif
#ifndef FAULT_teb_deallocation
  swap_teb 0x1478, DEALLOCATION_STACK
#endif
#ifndef FAULT_teb_fiber_data
  swap_teb 0x20, FIBER_DATA
#endif
#ifndef FAULT_teb_guarantee
  movl %gs:0x1748, %eax
  movl %eax, GUARANTEE(FROM)
  movl GUARANTEE(TO), %eax
  movl %eax, %gs:0x1748
#endif
  switch_contexts 0
#ifdef FAULT_stale_unwind
  .seh_endproc
#endif

// With no unwind information, this is where an unwinder stops.
function mutant_start
#ifdef FAULT_endless_unwind
  .seh_proc mutant_start
  xorl %ebp, %ebp
  .seh_setframe %rbp, 0
  .seh_endprologue
#endif
  movq ARGUMENT(TO), %rcx
  call *ENTRY(TO)
  ud2
#ifdef FAULT_endless_unwind
  .seh_endproc
#endif

stack_rules 16, 32
