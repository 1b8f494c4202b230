// MIPS n64. t0 points to a Snapshot, and t1 carries the site. Snapshots are found from the pc, since
// gp is among the things under test.

#include "harness/guest/abi/snapshot_layout.h"

.set noreorder

.macro each integer, float
  .set slot, SNAPSHOT_REGISTERS
  .irp name, s0, s1, s2, s3, s4, s5, s6, s7, gp, fp
    \integer $\name, slot($t0)
    .set slot, slot + 8
  .endr
  .irp n, 24, 25, 26, 27, 28, 29, 30, 31
    \float $f\n, slot($t0)
    .set slot, slot + 8
  .endr
  \integer $sp, SNAPSHOT_SP($t0)
  \integer $t3, SNAPSHOT_PC($t0)
.endm

// Leaves ra's old value in t3.
.macro locate snapshot
  move $t3, $ra
  bal 9f
  nop
  .word \snapshot - .
9:
  lw $t0, 0($ra)
  daddu $t0, $t0, $ra
.endm

.macro store snapshot
  locate \snapshot
  each sd, sdc1
.endm

.macro load snapshot
  locate \snapshot
  each ld, ldc1
  ld $t2, SNAPSHOT_FP_CONTROL(0)($t0)
  ctc1 $t2, $31
.endm

.macro store_fp_control
  cfc1 $t2, $31
  sd $t2, SNAPSHOT_FP_CONTROL(0)($t0)
.endm

.macro prepare_call other_site
  .irp n, 0, 1, 2, 3, 4
    ld $a\n, SNAPSHOT_ARGUMENT(\n)($t0)
  .endr
  ld $t1, SNAPSHOT_SITE($t0)
  bnez $t1, \other_site
  move $t9, $t3
.endm

.macro call_switch site
  jalr $t9
  nop
.endm

.macro reached site
  b arrive
  li $t1, \site
.endm

.macro store_outcome
  sd $t1, SNAPSHOT_SITE($t0)
  .irp n, 0, 1
    sd $a\n, SNAPSHOT_ARGUMENT(\n)($t0)
    sd $v\n, SNAPSHOT_RESULT(\n)($t0)
  .endr
  sd $t9, SNAPSHOT_ENTRY_REGISTER($t0)
.endm

.macro return
  jr $t3
  nop
.endm

#include "harness/guest/abi/targets/probe.inc"
