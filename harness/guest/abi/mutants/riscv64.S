#include "mutant.inc"

.macro put instruction, r, offset
  \instruction \r, \offset(a0)
.endm

.macro get instruction, r, offset
  \instruction \r, \offset(a1)
.endm

.macro registers
  bank sd, ld, 8, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
  bank fsd, fld, 8, fs0, fs1, fs2, fs3, fs4, fs5, fs6, fs7, fs8, fs9, fs10, fs11
.endm

.macro halve r
  fmv.x.w t0, \r
  fmv.w.x \r, t0
.endm

function xtc_context_switch
  sd ra, RESUME(a0)
  sd sp, SAVED_SP(a0)
  save_registers
  frcsr t0
  sd t0, FP_CONTROL(a0)
#ifdef FAULT_bad_sp
  mv sp, a0
#endif
  ld sp, SAVED_SP(a1)
  ld ra, RESUME(a1)
  restore_registers
#ifndef FAULT_fp_leak
  ld t0, FP_CONTROL(a1)
  fscsr t0
#endif
#ifdef TOUCH
  addi TOUCH, TOUCH, 16
#endif
#ifdef FAULT_below_sp
  sd ra, -8(sp)
  ld ra, -8(sp)
#endif
  ret

function mutant_start
  .cfi_startproc
  no_caller ra
  li s0, 0
#ifdef FAULT_frame_chain
  mv s0, a1
#endif
  ld a0, ARGUMENT(a1)
  ld t1, ENTRY(a1)
  jalr t1
  unimp
  .cfi_endproc

stack_rules 16
