// The caller's window is kept in the context, so that one register of it can be lost at a time.

#include "mutant.inc"

#define BIAS 2047

.register %g6, #ignore
.register %g7, #ignore

.macro put instruction, r, offset
  \instruction %\r, [%o0 + \offset]
.endm

.macro get instruction, r, offset
  \instruction [%o1 + \offset], %\r
.endm

.macro registers
  bank stx, ldx, 8, l0, l1, l2, l3, l4, l5, l6, l7, i0, i1, i2, i3, i4, i5, i6, i7
.endm

.macro halve r
  srl %\r, 0, %\r
.endm

function xtc_context_switch
#ifndef FAULT_no_flushw
  flushw
#endif
  add %o7, 8, %g1
  stx %g1, [%o0 + RESUME]
  stx %sp, [%o0 + SAVED_SP]
  save_registers
  stx %fsr, [%o0 + FP_CONTROL]
#ifdef FAULT_bad_sp
  sub %o0, BIAS, %sp
#endif
  ldx [%o1 + SAVED_SP], %sp
  ldx [%o1 + RESUME], %g1
#ifdef FAULT_in_spill_area
  stx %g1, [%sp + BIAS]
  ldx [%sp + BIAS], %g1
#endif
  restore_registers
#ifndef FAULT_fp_leak
  ldx [%o1 + FP_CONTROL], %fsr
#endif
#ifdef TOUCH
  add %TOUCH, 16, %TOUCH
#endif
#ifdef FAULT_below_sp
  stx %g1, [%sp + BIAS - 8]
  ldx [%sp + BIAS - 8], %g1
#endif
  jmp %g1
   nop

function mutant_start
  .cfi_startproc
  no_caller %o7
  mov 0, %fp
#ifdef FAULT_frame_chain
  mov %o1, %fp
#endif
  ldx [%o1 + ENTRY], %g1
  call %g1
   ldx [%o1 + ARGUMENT], %o0
  illtrap 0
  .cfi_endproc

stack_rules 16, 176, BIAS
