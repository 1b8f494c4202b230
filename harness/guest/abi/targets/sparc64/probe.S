// SPARC V9. g1 points to a Snapshot, and g4 carries the site.
//
// A switch is called with two windows live and not yet in memory: its caller's, and the outer one
// of that caller's caller. Saving the first by hand is possible; the second takes a flushw.

#include "harness/guest/abi/snapshot_layout.h"

#define FRAME 384  // as prepare_departure lays it out, up to the probe's area
#define INNER SNAPSHOT_REGISTERS
#define OUTER SNAPSHOT_REGISTERS + 16 * 8
#define GLOBALS SNAPSHOT_REGISTERS + 32 * 8

.register %g6, #ignore
.register %g7, #ignore

.macro window operation, first
  .set slot, \first
  .irp r, l0, l1, l2, l3, l4, l5, l6, l7, i0, i1, i2, i3, i4, i5, i6, i7
    \operation \r
    .set slot, slot + 8
  .endr
.endm

.macro store_one r
  stx %\r, [%g1 + slot]
.endm

.macro load_one r
  ldx [%g1 + slot], %\r
.endm

.macro load_unless_link r
  .ifnc \r, i6
    load_one \r
  .endif
.endm

.macro locate snapshot
  sethi %pc22(\snapshot - 8), %g5
  add %g5, %pc10(\snapshot - 4), %g5
  rd %pc, %g1
  add %g1, %g5, %g1
.endm

.macro store snapshot
  .ifc \snapshot, xtc_probe_driver
    flushw
    mov 6, %g6  // the C library may have left zero there, which would hide a switch that clears it
  .endif
  locate \snapshot
  window store_one, INNER
  stx %g6, [%g1 + GLOBALS]
  stx %g7, [%g1 + GLOBALS + 8]
  stx %sp, [%g1 + SNAPSHOT_SP]
  stx %o7, [%g1 + SNAPSHOT_PC]
.endm

.macro load_two_windows
  ldx [%g1 + SNAPSHOT_SP], %g5
  add %g5, FRAME, %sp
  window load_one, OUTER
  save %sp, -FRAME, %sp
  window load_unless_link, INNER
  stx %i6, [%g1 + INNER + 14 * 8]
.endm

.macro load snapshot
  locate \snapshot
  .ifc \snapshot, xtc_probe_departure
    load_two_windows
  .else
    flushw
    ldx [%g1 + SNAPSHOT_SP], %sp
    window load_one, INNER
  .endif
  ldx [%g1 + GLOBALS], %g6
  ldx [%g1 + GLOBALS + 8], %g7
  ldx [%g1 + SNAPSHOT_PC], %o7
  ldx [%g1 + SNAPSHOT_FP_CONTROL(0)], %fsr
.endm

.macro store_fp_control
  stx %fsr, [%g1 + SNAPSHOT_FP_CONTROL(0)]
.endm

.macro prepare_call other_site
  ldx [%g1 + SNAPSHOT_ARGUMENT(0)], %o0
  ldx [%g1 + SNAPSHOT_ARGUMENT(1)], %o1
  ldx [%g1 + SNAPSHOT_ARGUMENT(2)], %o2
  ldx [%g1 + SNAPSHOT_ARGUMENT(3)], %o3
  ldx [%g1 + SNAPSHOT_ARGUMENT(4)], %o4
  ldx [%g1 + SNAPSHOT_SITE], %g4
  brnz %g4, \other_site
   ldx [%g1 + SNAPSHOT_PC], %g1
.endm

.macro call_switch site
  call %g1
   nop
.endm

.macro reached site
  ba arrive
   mov \site, %g4
.endm

// It is within reach only after a return that kept the link to it.
.macro store_outer_window
  stx %g0, [%g1 + SNAPSHOT_HAS_OUTER_WINDOW]
  cmp %g4, SITE_RETURN_1
  bgu %xcc, 1f
   sub %fp, %sp, %g5
  cmp %g5, FRAME
  bne %xcc, 1f
   nop
  restore
  window store_one, OUTER
  stx %g5, [%g1 + SNAPSHOT_HAS_OUTER_WINDOW]
1:
.endm

.macro store_outcome
  stx %g4, [%g1 + SNAPSHOT_SITE]
  stx %o0, [%g1 + SNAPSHOT_ARGUMENT(0)]
  stx %o1, [%g1 + SNAPSHOT_ARGUMENT(1)]
  stx %o0, [%g1 + SNAPSHOT_RESULT(0)]
  stx %o1, [%g1 + SNAPSHOT_RESULT(1)]
  store_outer_window
.endm

.macro return
  retl
   nop
.endm

#include "harness/guest/abi/targets/probe.inc"
