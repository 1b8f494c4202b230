#define FROM %rdi
#define TO %rsi
#define SP %rsp
#define AX %rax
#include "x86.inc"

.macro registers
  bank movq, movq, 8, rbx, rbp, r12, r13, r14, r15
.endm

.macro halve r
  movl %\r\()d, %\r\()d
.endm

function xtc_context_switch
#ifdef FAULT_first_switch
  .lcomm has_switched, 4
  btsl $0, has_switched(%rip)
  cmovnc %rdi, %rbx
#endif
#ifdef FAULT_stale_unwind
  .cfi_startproc  // which has the return address stay on top of the stack
  pushq %rbx
  popq %rbx
  .cfi_endproc
#endif
  switch_contexts 128

function mutant_start
  .cfi_startproc
  no_caller rip
#ifdef FAULT_endless_unwind
  .cfi_same_value rip
  .cfi_def_cfa_offset 0
#endif
  xorl %ebp, %ebp
#ifdef FAULT_frame_chain
  movq TO, %rbp
#endif
  movq ARGUMENT(TO), %rdi
  call *ENTRY(TO)
  ud2
  .cfi_endproc

stack_rules 16
