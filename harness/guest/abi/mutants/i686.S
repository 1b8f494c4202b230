#define FROM %ecx
#define TO %edx
#define SP %esp
#define AX %eax
#include "x86.inc"

.macro registers
  bank movl, movl, 4, ebx, esi, edi, ebp
.endm

.macro halve r
  andl $0xffff, %\r
.endm

function xtc_context_switch
  movl 4(%esp), FROM
  movl 8(%esp), TO
  switch_contexts 0

function mutant_start
  .cfi_startproc
  no_caller eip
#ifdef FAULT_endless_unwind
  .cfi_def_cfa_offset 0
#endif
  xorl %ebp, %ebp
#ifdef FAULT_frame_chain
  movl TO, %ebp
#endif
  movl ARGUMENT(TO), %eax
  movl %eax, (%esp)
  call *ENTRY(TO)
  ud2
  .cfi_endproc

stack_rules 16, 16
