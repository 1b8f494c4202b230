#include "mutant.inc"

.macro put instruction, r, offset
  \instruction \r, [x0, \offset]
.endm

.macro get instruction, r, offset
  \instruction \r, [x1, \offset]
.endm

.macro registers
  bank str, ldr, 8, x19, x20, x21, x22, x23, x24, x25, x26, x27, x28, x29
  bank str, ldr, 8, d8, d9, d10, d11, d12, d13, d14, d15
.endm

.macro halve r
  shl \r, \r, 32
  ushr \r, \r, 32
.endm

function xtc_context_switch
  mov x9, sp
  stp x9, x30, [x0, SAVED_SP]
  save_registers
  mrs x9, fpcr
  str x9, [x0, FP_CONTROL]
#ifdef FAULT_bad_sp
  mov sp, x0
#endif
  ldp x9, x30, [x1, SAVED_SP]
  mov sp, x9
  restore_registers
#ifndef FAULT_fp_leak
  ldr x9, [x1, FP_CONTROL]
  msr fpcr, x9
#endif
#ifdef TOUCH
  mrs x9, TOUCH
  add x9, x9, 16
  msr TOUCH, x9
#endif
#ifdef FAULT_below_sp
  str x30, [sp, -8]
  ldr x30, [sp, -8]
#endif
#ifdef FAULT_half_push
  str x30, [sp, -8]!
  ldr x30, [sp], 8
#endif
#if defined(FAULT_x18_scratch)
  mov x18, x30
#elif defined(VARIANT_keeps_x18) || defined(FAULT_x18_unset)
  str x18, [x0, FIBER_DATA]
  ldr x9, [x1, FIBER_DATA]
#ifdef VARIANT_keeps_x18
  cmp x9, 0
  csel x9, x18, x9, eq
#endif
  mov x18, x9
#endif
#ifdef FAULT_no_landing_pad
  br x30
#endif
  ret

function mutant_start
  .cfi_startproc
  no_caller x30
  mov x29, 0
#ifdef FAULT_frame_chain
  mov x29, x1
#endif
  ldp x9, x0, [x1, ENTRY]
  blr x9
  udf 0
  .cfi_endproc

stack_rules 16
