#include "mutant.inc"

.macro put instruction, r, offset
  \instruction %\r, \offset(%r2)
.endm

.macro get instruction, r, offset
  \instruction %\r, \offset(%r3)
.endm

.macro registers
  bank stg, lg, 8, r6, r7, r8, r9, r10, r11, r12, r13
  bank std, ld, 8, f8, f9, f10, f11, f12, f13, f14, f15
.endm

.macro halve r
  llgfr %\r, %\r
.endm

function xtc_context_switch
  stg %r14, RESUME(%r2)
  stg %r15, SAVED_SP(%r2)
  save_registers
  stfpc FP_CONTROL + 4(%r2)
#ifdef FAULT_bad_sp
  lgr %r15, %r2
#endif
  lg %r15, SAVED_SP(%r3)
  lg %r14, RESUME(%r3)
  restore_registers
#ifndef FAULT_fp_leak
  lfpc FP_CONTROL + 4(%r3)
#endif
#ifdef TOUCH
  ear %r1, %TOUCH
  ahi %r1, 16
  sar %TOUCH, %r1
#endif
#ifdef FAULT_below_sp
  stg %r14, -8(%r15)
  lg %r14, -8(%r15)
#endif
  br %r14

function mutant_start
  .cfi_startproc
  no_caller %r14
  lg %r2, ARGUMENT(%r3)
  lg %r1, ENTRY(%r3)
  basr %r14, %r1
  .word 0
  .cfi_endproc

stack_rules 8, 160
