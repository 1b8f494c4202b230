// RISC-V LP64D. t0 points to a Snapshot, and t1 carries the site.

#include "harness/guest/abi/snapshot_layout.h"

// Relaxation would address the snapshots through gp, which is under test.
.option norelax

.macro each integer, float
  .set slot, SNAPSHOT_REGISTERS
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
    \integer s\n, slot(t0)
    \float fs\n, slot + 12 * 8(t0)
    .set slot, slot + 8
  .endr
  \integer gp, slot + 12 * 8(t0)
  \integer tp, slot + 13 * 8(t0)
  \integer sp, SNAPSHOT_SP(t0)
  \integer ra, SNAPSHOT_PC(t0)
.endm

.macro store snapshot
  lla t0, \snapshot
  each sd, fsd
.endm

.macro load snapshot
  lla t0, \snapshot
  each ld, fld
  ld t2, SNAPSHOT_FP_CONTROL(0)(t0)
  fscsr t2
.endm

.macro store_fp_control
  frcsr t2
  sd t2, SNAPSHOT_FP_CONTROL(0)(t0)
.endm

.macro prepare_call other_site
  ld a0, SNAPSHOT_ARGUMENT(0)(t0)
  ld a1, SNAPSHOT_ARGUMENT(1)(t0)
  ld a2, SNAPSHOT_ARGUMENT(2)(t0)
  ld a3, SNAPSHOT_ARGUMENT(3)(t0)
  ld a4, SNAPSHOT_ARGUMENT(4)(t0)
  ld t1, SNAPSHOT_SITE(t0)
  bnez t1, \other_site
.endm

.macro call_switch site
  jalr ra
.endm

.macro reached site
  li t1, \site
  j arrive
.endm

.macro store_outcome
  sd t1, SNAPSHOT_SITE(t0)
  sd a0, SNAPSHOT_ARGUMENT(0)(t0)
  sd a1, SNAPSHOT_ARGUMENT(1)(t0)
  sd a0, SNAPSHOT_RESULT(0)(t0)
  sd a1, SNAPSHOT_RESULT(1)(t0)
.endm

.macro return
  ret
.endm

#include "harness/guest/abi/targets/probe.inc"
