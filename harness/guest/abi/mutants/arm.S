#include "mutant.inc"

.syntax unified
#ifdef VARIANT_arm_code
.arm
#else
.thumb
#endif

.macro put instruction, r, offset
  \instruction \r, [r0, #\offset]
.endm

.macro get instruction, r, offset
  \instruction \r, [r1, #\offset]
.endm

.macro registers
  bank str, ldr, 4, r4, r5, r6, r7, r8, r9, r10, r11
  bank vstr, vldr, 8, d8, d9, d10, d11, d12, d13, d14, d15
.endm

.macro halve r
  uxth \r, \r
.endm

function xtc_context_switch
  mov r2, sp
  str r2, [r0, #SAVED_SP]
  str lr, [r0, #RESUME]
  save_registers
  vmrs r2, fpscr
  str r2, [r0, #FP_CONTROL]
#ifdef FAULT_bad_sp
  mov sp, r0
#endif
  ldr r2, [r1, #SAVED_SP]
  mov sp, r2
  ldr lr, [r1, #RESUME]
  restore_registers
#ifndef FAULT_fp_leak
  ldr r2, [r1, #FP_CONTROL]
  vmsr fpscr, r2
#endif
#ifdef FAULT_below_sp
  str lr, [sp, #-4]
  ldr lr, [sp, #-4]
#endif
#ifdef FAULT_no_interworking
  mov pc, lr
#endif
  bx lr

function mutant_start
  .fnstart
#ifndef FAULT_endless_unwind
  .cantunwind
#endif
  ldr r0, [r1, #ARGUMENT]
  ldr r2, [r1, #ENTRY]
  blx r2
  udf #0
  .fnend

stack_rules 8
