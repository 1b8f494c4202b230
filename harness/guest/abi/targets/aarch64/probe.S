// AAPCS64. x9 points to a Snapshot, and x10 carries the site. The entries are landing pads and
// the return sites are not, as in code compiled with branch protection.

#include "harness/guest/abi/snapshot_layout.h"

.macro each instruction
  .set slot, SNAPSHOT_REGISTERS
  .irp r, x18, x19, x20, x21, x22, x23, x24, x25, x26, x27, x28, x29, \
          d8, d9, d10, d11, d12, d13, d14, d15
    \instruction \r, [x9, slot]
    .set slot, slot + 8
  .endr
.endm

.macro locate snapshot
  adrp x9, \snapshot
  add x9, x9, :lo12:\snapshot
.endm

.macro store_fp_control
  mrs x11, fpcr
  str x11, [x9, SNAPSHOT_FP_CONTROL(0)]
.endm

.macro store snapshot
  locate \snapshot
  each str
  mrs x11, tpidr_el0
  str x11, [x9, slot]
  mov x11, sp
  str x11, [x9, SNAPSHOT_SP]
  str x30, [x9, SNAPSHOT_PC]
.endm

.macro load snapshot
  locate \snapshot
  each ldr
  ldr x11, [x9, slot]
  msr tpidr_el0, x11
  ldr x11, [x9, SNAPSHOT_SP]
  mov sp, x11
  ldr x30, [x9, SNAPSHOT_PC]
  ldr x11, [x9, SNAPSHOT_FP_CONTROL(0)]
  msr fpcr, x11
.endm

.macro prepare_call other_site
  ldp x0, x1, [x9, SNAPSHOT_ARGUMENT(0)]
  ldp x2, x3, [x9, SNAPSHOT_ARGUMENT(2)]
  ldr x4, [x9, SNAPSHOT_ARGUMENT(4)]
  ldr x10, [x9, SNAPSHOT_SITE]
  cbnz x10, \other_site
.endm

.macro call_switch site
  blr x30
.endm

.macro reached site
  .if \site == SITE_ENTRY_0 || \site == SITE_ENTRY_1
    bti c
  .endif
  mov x10, \site
  b arrive
.endm

.macro store_outcome
  str x10, [x9, SNAPSHOT_SITE]
  stp x0, x1, [x9, SNAPSHOT_ARGUMENT(0)]
  stp x0, x1, [x9, SNAPSHOT_RESULT(0)]
.endm

.macro return
  ret
.endm

#include "harness/guest/abi/targets/probe.inc"
