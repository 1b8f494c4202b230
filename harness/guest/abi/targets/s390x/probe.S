// s390x ELF. r1 points to a Snapshot, and r0 carries the site.

#include "harness/guest/abi/snapshot_layout.h"

// The FPC is 32 bits wide: the low half of a big-endian word.
#define FPC SNAPSHOT_FP_CONTROL(0) + 4

.macro each snapshot, integer, integers, float, access
  larl %r1, \snapshot
  \integers %r6, %r13, SNAPSHOT_REGISTERS(%r1)
  .set slot, SNAPSHOT_REGISTERS + 8 * 8
  .irp n, 8, 9, 10, 11, 12, 13, 14, 15
    \float %f\n, slot(%r1)
    .set slot, slot + 8
  .endr
  \access %a0, %a1, slot(%r1)
  \integer %r14, SNAPSHOT_PC(%r1)
  \integer %r15, SNAPSHOT_SP(%r1)
.endm

.macro store snapshot
  each \snapshot, stg, stmg, std, stam
.endm

.macro load snapshot
  each \snapshot, lg, lmg, ld, lam
  lfpc FPC(%r1)
.endm

.macro store_fp_control
  stfpc FPC(%r1)
.endm

.macro prepare_call other_site
  lmg %r2, %r5, SNAPSHOT_ARGUMENT(0)(%r1)
  ltg %r0, SNAPSHOT_SITE(%r1)
  jnz \other_site
.endm

.macro call_switch site
  basr %r14, %r14
.endm

.macro reached site
  lghi %r0, \site
  j arrive
.endm

.macro store_outcome
  stg %r0, SNAPSHOT_SITE(%r1)
  stmg %r2, %r3, SNAPSHOT_ARGUMENT(0)(%r1)
  stg %r2, SNAPSHOT_RESULT(0)(%r1)
.endm

.macro return
  br %r14
.endm

#include "harness/guest/abi/targets/probe.inc"
