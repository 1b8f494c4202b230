#include "mutant.inc"

.abiversion 2

.macro put instruction, r, offset
  \instruction %\r, \offset, %r3
.endm

.macro get instruction, r, offset
  \instruction %\r, \offset, %r4
.endm

// Gives each kind of access the operands `register, offset, base`.
.irp instruction, std, ld, stfd, lfd
  .macro at_\instruction r, offset, base
    \instruction \r, \offset(\base)
  .endm
.endr

.irp instruction, stvx, lvx
  .macro at_\instruction r, offset, base
    li %r9, \offset
    \instruction \r, \base, %r9
  .endm
.endr

.macro save_field r, offset, base
  mcrf %cr0, \r
  mfcr %r9
  stw %r9, \offset(\base)
.endm

.macro restore_field r, offset, base
  lwz %r9, \offset(\base)
  mtocrf 0x80, %r9
  mcrf \r, %cr0
.endm

.macro registers
  bank at_std, at_ld, 8, r14, r15, r16, r17, r18, r19, r20, r21, r22
  bank at_std, at_ld, 8, r23, r24, r25, r26, r27, r28, r29, r30, r31
  bank at_stfd, at_lfd, 8, f14, f15, f16, f17, f18, f19, f20, f21, f22
  bank at_stfd, at_lfd, 8, f23, f24, f25, f26, f27, f28, f29, f30, f31
  bank at_stvx, at_lvx, 16, v20, v21, v22, v23, v24, v25, v26, v27, v28, v29, v30, v31
  bank save_field, restore_field, 4, cr2, cr3, cr4
.endm

.macro halve r
  vxor %v0, %v0, %v0
  vsldoi %\r, %\r, %v0, 8
  vsldoi %\r, %v0, %\r, 8
.endm

function xtc_context_switch
  mflr %r0
  std %r0, RESUME(%r3)
  std %r1, SAVED_SP(%r3)
  save_registers
  mffs %f0
  stfd %f0, FP_CONTROL(%r3)
#ifdef FAULT_bad_sp
  mr %r1, %r3
#endif
  ld %r1, SAVED_SP(%r4)
  ld %r0, RESUME(%r4)
  restore_registers
#ifndef FAULT_fp_leak
  lfd %f0, FP_CONTROL(%r4)
  mtfsf 0xff, %f0
#endif
#ifdef TOUCH
  addi %TOUCH, %TOUCH, 16
#endif
#if defined(FAULT_below_sp)
  std %r0, -296(%r1)
  ld %r0, -296(%r1)
#elif defined(VARIANT_red_zone)
  std %r0, -288(%r1)
  ld %r0, -288(%r1)
#endif
  mtlr %r0
  blr

function mutant_start
  .cfi_startproc
  no_caller lr
#ifndef FAULT_frame_chain
  li %r0, 0
  std %r0, 0(%r1)
#endif
  ld %r3, ARGUMENT(%r4)
  ld %r12, ENTRY(%r4)
  mtctr %r12
#ifdef FAULT_no_r12
  li %r12, 0
#endif
  bctrl
  trap
  .cfi_endproc

stack_rules 16, 32
