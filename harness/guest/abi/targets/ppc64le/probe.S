// ELFv2. r11 points to a Snapshot, and r10 carries the site. Snapshots are found from the pc,
// since r2 is among the things under test.

#include "harness/guest/abi/snapshot_layout.h"

.abiversion 2

.macro each vector, integer, float, field
  .set slot, SNAPSHOT_REGISTERS
  .irp n, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    \integer \n, slot(%r11)
    \float \n, slot + 18 * 8(%r11)
    .set slot, slot + 8
  .endr
  .set slot, slot + 18 * 8
  .irp n, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    li %r9, slot
    \vector \n, %r11, %r9
    .set slot, slot + 16
  .endr
  .irp n, 2, 13
    \integer \n, slot(%r11)
    .set slot, slot + 8
  .endr
  .irp n, 2, 3, 4
    \field \n
    .set slot, slot + 1
  .endr
.endm

.macro store_field n
  mfcr %r9
  rlwinm %r9, %r9, 4 * \n + 4, 28, 31
  stb %r9, slot(%r11)
.endm

.macro load_field n
  lbz %r9, slot(%r11)
  slwi %r9, %r9, 28 - 4 * \n
  mtocrf 0x80 >> \n, %r9
.endm

// Leaves the link register's old value in r0.
.macro locate snapshot
  mflr %r0
  bcl 20, 31, 9f
9:
  mflr %r11
  addis %r11, %r11, (\snapshot - 9b)@ha
  addi %r11, %r11, (\snapshot - 9b)@l
.endm

.macro store_fp_control
  mffs %f0
  stfd %f0, SNAPSHOT_FP_CONTROL(0)(%r11)
.endm

.macro store snapshot
  locate \snapshot
  each stvx, std, stfd, store_field
  std %r1, SNAPSHOT_SP(%r11)
  std %r0, SNAPSHOT_PC(%r11)
.endm

.macro load snapshot
  locate \snapshot
  each lvx, ld, lfd, load_field
  ld %r1, SNAPSHOT_SP(%r11)
  ld %r12, SNAPSHOT_PC(%r11)
  lfd %f0, SNAPSHOT_FP_CONTROL(0)(%r11)
  mtfsf 0xff, %f0
.endm

.macro prepare_call other_site
  ld %r3, SNAPSHOT_ARGUMENT(0)(%r11)
  ld %r4, SNAPSHOT_ARGUMENT(1)(%r11)
  ld %r5, SNAPSHOT_ARGUMENT(2)(%r11)
  ld %r10, SNAPSHOT_SITE(%r11)
  mtctr %r12
  cmpdi %r10, SITE_RETURN_0
  bne \other_site
.endm

.macro call_switch site
  bctrl
.endm

.macro reached site
  li %r10, \site
  b arrive
.endm

.macro store_outcome
  std %r10, SNAPSHOT_SITE(%r11)
  std %r3, SNAPSHOT_ARGUMENT(0)(%r11)
  std %r4, SNAPSHOT_ARGUMENT(1)(%r11)
  std %r3, SNAPSHOT_RESULT(0)(%r11)
  std %r4, SNAPSHOT_RESULT(1)(%r11)
  std %r12, SNAPSHOT_ENTRY_REGISTER(%r11)
.endm

.macro return
  ld %r0, SNAPSHOT_PC(%r11)
  mtlr %r0
  blr
.endm

// Linux sets VRSAVE to all ones when a thread first uses a vector register, and glibc's
// swapcontext restores v20-v31 only if it is not zero. QEMU leaves it zero, which would have a
// switch accused of a loss that it never has on hardware.
.text
.balign 4
set_vrsave_as_linux_does:
  li %r0, -1
  mtvrsave %r0
  blr
.section .init_array, "aw"
.balign 8
.quad set_vrsave_as_linux_does

#include "harness/guest/abi/targets/probe.inc"
