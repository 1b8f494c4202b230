// The switch of the three POWER targets. Each defines RED_ZONE and CALLEE_AREA.
#include "mutant.inc"

#ifdef __powerpc64__
#define LOAD ld
#define STORE std
#else
#define LOAD lwz
#define STORE stw
#endif
#define AT(instruction) AT_EXPANDED(instruction)
#define AT_EXPANDED(instruction) at_##instruction

#ifdef __BIG_ENDIAN__
.machine altivec
#else
.abiversion 2
#endif

.macro put instruction, r, offset
  \instruction %\r, \offset, %r3
.endm

.macro get instruction, r, offset
  \instruction %\r, \offset, %r4
.endm

// Gives each kind of access the operands `register, offset, base`.
.irp instruction, STORE, LOAD, stfd, lfd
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
  mtcrf 0x80, %r9
  mcrf \r, %cr0
.endm

.macro save_vrsave r, offset, base
  mfvrsave %r9
  stw %r9, \offset(\base)
.endm

.macro restore_vrsave r, offset, base
  lwz %r9, \offset(\base)
  mtvrsave %r9
.endm

.macro registers
  bank at_stvx, at_lvx, 16, v20, v21, v22, v23, v24, v25, v26, v27, v28, v29, v30, v31
  bank AT(STORE), AT(LOAD), WORD, r14, r15, r16, r17, r18, r19, r20, r21, r22
  bank AT(STORE), AT(LOAD), WORD, r23, r24, r25, r26, r27, r28, r29, r30, r31
  bank at_stfd, at_lfd, 8, f14, f15, f16, f17, f18, f19, f20, f21, f22
  bank at_stfd, at_lfd, 8, f23, f24, f25, f26, f27, f28, f29, f30, f31
  bank save_field, restore_field, 4, cr2, cr3, cr4
#ifdef __BIG_ENDIAN__
  bank save_vrsave, restore_vrsave, 4, vrsave
#endif
.endm

.macro halve r
  vxor %v0, %v0, %v0
  vsldoi %\r, %\r, %v0, 8
  vsldoi %\r, %v0, %\r, 8
.endm

function xtc_context_switch
  mflr %r0
  STORE %r0, RESUME(%r3)
  STORE %r1, SAVED_SP(%r3)
  save_registers
  mffs %f0
#ifdef __powerpc64__
  stfd %f0, FP_CONTROL(%r3)
#else
  li %r9, FP_CONTROL
  stfiwx %f0, %r3, %r9
#endif
#ifdef FAULT_bad_sp
  mr %r1, %r3
#endif
  LOAD %r1, SAVED_SP(%r4)
  LOAD %r0, RESUME(%r4)
  restore_registers
#ifndef FAULT_fp_leak
  lfd %f0, FP_CONTROL + WORD - 8(%r4)
  mtfsf 0xff, %f0
#endif
#ifdef TOUCH
  addi %TOUCH, %TOUCH, 16
#endif
#if defined(FAULT_below_sp)
  STORE %r0, -RED_ZONE - 8(%r1)
  LOAD %r0, -RED_ZONE - 8(%r1)
#elif defined(VARIANT_red_zone)
  STORE %r0, -RED_ZONE(%r1)
  LOAD %r0, -RED_ZONE(%r1)
#endif
  mtlr %r0
  blr

// No descriptor on ELFv1: make.c takes this for the address at which to resume.
  .globl mutant_start
mutant_start:
  .cfi_startproc
  no_caller lr
#ifndef FAULT_frame_chain
  li %r0, 0
  STORE %r0, 0(%r1)
#endif
  LOAD %r3, ARGUMENT(%r4)
  LOAD %r12, ENTRY(%r4)
#if _CALL_ELF == 1
#ifndef FAULT_no_toc
  ld %r2, 8(%r12)
#endif
  ld %r12, 0(%r12)
#endif
  mtctr %r12
#ifdef FAULT_no_r12
  li %r12, 0
#endif
  bctrl
  trap
  .cfi_endproc

stack_rules 16, CALLEE_AREA
