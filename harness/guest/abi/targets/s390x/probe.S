// s390x ELF. r1 points to a Snapshot, and r0 carries the site.

#include "harness/guest/abi/targets/probe.inc"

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
  stfpc FPC(%r1)
.endm

.macro load snapshot
  each \snapshot, lg, lmg, ld, lam
  lfpc FPC(%r1)
.endm

.macro reached site
  lghi %r0, \site
  j arrive
.endm

begin_probe

function xtc_probe_capture
  store xtc_probe_driver
  br %r14

function xtc_probe_run
  store xtc_probe_driver
  load xtc_probe_departure
  lmg %r2, %r4, SNAPSHOT_ARGUMENT(0)(%r1)
  ltg %r0, SNAPSHOT_SITE(%r1)
  jnz 1f
  basr %r14, %r14
  reached SITE_RETURN_0
1:
  basr %r14, %r14
  reached SITE_RETURN_1

function xtc_probe_entry_0
  reached SITE_ENTRY_0
function xtc_probe_entry_1
  reached SITE_ENTRY_1
function xtc_probe_fault
  reached SITE_FAULT

arrive:
  store xtc_probe_arrival
  stg %r0, SNAPSHOT_SITE(%r1)
  stmg %r2, %r3, SNAPSHOT_ARGUMENT(0)(%r1)
  load xtc_probe_driver
  br %r14

end_probe
