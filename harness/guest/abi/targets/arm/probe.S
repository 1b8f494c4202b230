// AAPCS32 with VFP. ip points to a Snapshot, and r3 carries the site. The sites numbered 1 are
// Thumb code and the rest Arm code, so a switch has to interwork both ways.

#include "harness/guest/abi/snapshot_layout.h"

.syntax unified
.arm

.macro each core, vfp
  .set slot, SNAPSHOT_REGISTERS
  .irp r, r4, r5, r6, r7, r8, r9, r10, r11
    \core \r, [ip, #slot]
    .set slot, slot + 4
  .endr
  .irp r, d8, d9, d10, d11, d12, d13, d14, d15
    \vfp \r, [ip, #slot]
    .set slot, slot + 8
  .endr
.endm

.macro locate snapshot
  movw ip, #:lower16:\snapshot - (9f + 8)
  movt ip, #:upper16:\snapshot - (9f + 8)
9:
  add ip, pc, ip
.endm

.macro store_fp_control
  vmrs r2, fpscr
  str r2, [ip, #SNAPSHOT_FP_CONTROL(0)]
.endm

.macro store snapshot
  locate \snapshot
  each str, vstr
  str sp, [ip, #SNAPSHOT_SP]
  str lr, [ip, #SNAPSHOT_PC]
.endm

.macro load snapshot
  locate \snapshot
  each ldr, vldr
  ldr sp, [ip, #SNAPSHOT_SP]
  ldr lr, [ip, #SNAPSHOT_PC]
  ldr r2, [ip, #SNAPSHOT_FP_CONTROL(0)]
  vmsr fpscr, r2
.endm

.macro prepare_call other_site
  ldr r0, [ip, #SNAPSHOT_ARGUMENT(0)]
  ldr r1, [ip, #SNAPSHOT_ARGUMENT(1)]
  ldr r2, [ip, #SNAPSHOT_ARGUMENT(2)]
  ldr r3, [ip, #SNAPSHOT_SITE]
  cmp r3, #SITE_RETURN_0
  ldr r3, [ip, #SNAPSHOT_ARGUMENT(3)]
  mov ip, lr
  bne \other_site
.endm

// Thumb code runs from here to the end of SITE_ENTRY_1.
.macro call_switch site
  .if \site == SITE_RETURN_1
    blx call_from_thumb
    .thumb
    .thumb_func
call_from_thumb:
  .endif
  blx ip
.endm

.macro reached site
  .if \site == SITE_RETURN_1 || \site == SITE_ENTRY_1
    movs r3, #\site
    blx arrive
  .else
    // Arriving as Thumb must fault. Read that way, the first instruction is a branch to the last.
    mov lr, #4
    mov r3, #\site
    b arrive
    .inst 0xde00de00  // udf in Thumb, twice
  .endif
  .if \site == SITE_ENTRY_1
    .balign 4
    .arm
  .endif
.endm

.macro store_outcome
  str r3, [ip, #SNAPSHOT_SITE]
  str r0, [ip, #SNAPSHOT_ARGUMENT(0)]
  str r1, [ip, #SNAPSHOT_ARGUMENT(1)]
  str r0, [ip, #SNAPSHOT_RESULT(0)]
.endm

.macro return
  bx lr
.endm

#include "harness/guest/abi/targets/probe.inc"
