// LoongArch LP64D. t0 points to a Snapshot, and t1 carries the site.

#include "harness/guest/abi/snapshot_layout.h"

.macro bank instruction, names:vararg
  .irp name, \names
    \instruction $\name, $t0, slot
    .set slot, slot + 8
  .endr
.endm

.macro each snapshot, integer, float
  la.pcrel $t0, \snapshot
  .set slot, SNAPSHOT_REGISTERS
  bank \integer, s0, s1, s2, s3, s4, s5, s6, s7, s8, fp
  bank \float, fs0, fs1, fs2, fs3, fs4, fs5, fs6, fs7
  bank \integer, tp, r21
  \integer $sp, $t0, SNAPSHOT_SP
  \integer $ra, $t0, SNAPSHOT_PC
.endm

.macro store snapshot
  each \snapshot, st.d, fst.d
.endm

.macro load snapshot
  each \snapshot, ld.d, fld.d
  ld.d $t2, $t0, SNAPSHOT_FP_CONTROL(0)
  movgr2fcsr $fcsr0, $t2
.endm

.macro store_fp_control
  movfcsr2gr $t2, $fcsr0
  st.d $t2, $t0, SNAPSHOT_FP_CONTROL(0)
.endm

.macro prepare_call other_site
  .irp n, 0, 1, 2, 3, 4
    ld.d $a\n, $t0, SNAPSHOT_ARGUMENT(\n)
  .endr
  ld.d $t1, $t0, SNAPSHOT_SITE
  move $t2, $ra
  bnez $t1, \other_site
.endm

.macro call_switch site
  jirl $ra, $t2, 0
.endm

.macro reached site
  ori $t1, $zero, \site
  b arrive
.endm

.macro store_outcome
  st.d $t1, $t0, SNAPSHOT_SITE
  .irp n, 0, 1
    st.d $a\n, $t0, SNAPSHOT_ARGUMENT(\n)
    st.d $a\n, $t0, SNAPSHOT_RESULT(\n)
  .endr
.endm

.macro return
  jr $ra
.endm

#include "harness/guest/abi/targets/probe.inc"
