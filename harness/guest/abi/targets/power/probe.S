// ELFv2, ELFv1 and 32-bit System V. r11 points to a Snapshot, and r10 carries the site. Snapshots
// are found from the pc, since r2 is among the things under test.

#include "harness/guest/abi/snapshot_layout.h"

#define WORD __SIZEOF_POINTER__
#define TOC_SLOT (SNAPSHOT_REGISTERS + 18 * WORD)
#ifdef __powerpc64__
#define LOAD ld
#define STORE std
#define STORE_WITH_UPDATE stdu
#define LR_SLOT 16
#else
#define LOAD lwz
#define STORE stw
#define STORE_WITH_UPDATE stwu
#define LR_SLOT 4
#endif

#ifdef __BIG_ENDIAN__
.machine altivec
#else
.abiversion 2
#endif

// ELFv1's descriptor. No compiled code has this TOC, so it is in r2 only if it was read from here.
.macro describe name
  .pushsection .opd, "aw"
  .balign 8
\name:
  .quad .Lcode_of_\name, .TOC.@tocbase + 16, 0
  .popsection
.Lcode_of_\name:
.endm

// cr0 says whether there are vectors, until the fields' turn.
.macro each vector, integer, float, field, vrsave
  .set slot, SNAPSHOT_REGISTERS
  .irp n, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 2, 13
    \integer \n, slot(%r11)
    .set slot, slot + WORD
  .endr
  .irp n, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    \float \n, slot(%r11)
    .set slot, slot + 8
  .endr
  beq 8f
  .irp n, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    li %r9, slot
    \vector \n, %r11, %r9
    .set slot, slot + 16
  .endr
#ifdef __BIG_ENDIAN__
  \vrsave slot + 3
#endif
8:
  .irp n, 2, 3, 4
    \field \n
    .set slot, slot + 1
  .endr
.endm

.macro store_vrsave offset:vararg
  mfvrsave %r9
  stw %r9, \offset(%r11)
.endm

.macro load_vrsave offset:vararg
  lwz %r9, \offset(%r11)
  mtvrsave %r9
.endm

.macro store_field n
  mfcr %r9
  rlwinm %r9, %r9, 4 * \n + 4, 28, 31
  stb %r9, slot(%r11)
.endm

.macro load_field n
  lbz %r9, slot(%r11)
  slwi %r9, %r9, 28 - 4 * \n
  mtcrf 0x80 >> \n, %r9
.endm

// Leaves the link register's old value in r0, and `eq` in cr0 if there are no vectors.
.macro locate snapshot
  mflr %r0
  bcl 20, 31, 9f
9:
  mflr %r11
  addis %r9, %r11, (xtc_probe_has_vectors - 9b)@ha
  lbz %r9, (xtc_probe_has_vectors - 9b)@l(%r9)
  cmpwi %r9, 0
  addis %r11, %r11, (\snapshot - 9b)@ha
  addi %r11, %r11, (\snapshot - 9b)@l
.endm

.macro store_fp_control
  mffs %f0
#ifdef __powerpc64__
  stfd %f0, SNAPSHOT_FP_CONTROL(0)(%r11)
#else
  li %r9, SNAPSHOT_FP_CONTROL(0)
  stfiwx %f0, %r11, %r9
#endif
.endm

.macro store snapshot
  locate \snapshot
  each stvx, STORE, stfd, store_field, store_vrsave
  STORE %r1, SNAPSHOT_SP(%r11)
  STORE %r0, SNAPSHOT_PC(%r11)
.endm

.macro load snapshot
  locate \snapshot
  each lvx, LOAD, lfd, load_field, load_vrsave
  LOAD %r1, SNAPSHOT_SP(%r11)
  LOAD %r12, SNAPSHOT_PC(%r11)
  lfd %f0, SNAPSHOT_FP_CONTROL(0) + WORD - 8(%r11)  // only the low 32 bits count
  mtfsf 0xff, %f0
.endm

.macro prepare_call other_site
  .irp n, 0, 1, 2, 3, 4
    LOAD 3 + \n, SNAPSHOT_ARGUMENT(\n)(%r11)
  .endr
  LOAD %r10, SNAPSHOT_SITE(%r11)
#if _CALL_ELF == 1
  ld %r2, 8(%r12)
  std %r2, TOC_SLOT(%r11)
  ld %r12, 0(%r12)
#endif
  mtctr %r12
  cmpwi %r10, SITE_RETURN_0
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
  STORE %r10, SNAPSHOT_SITE(%r11)
  STORE %r3, SNAPSHOT_ARGUMENT(0)(%r11)
  STORE %r4, SNAPSHOT_ARGUMENT(1)(%r11)
  STORE %r3, SNAPSHOT_RESULT(0)(%r11)
  STORE %r4, SNAPSHOT_RESULT(1)(%r11)
#if _CALL_ELF == 1
  std %r2, SNAPSHOT_ENTRY_REGISTER(%r11)
#else
  STORE %r12, SNAPSHOT_ENTRY_REGISTER(%r11)
#endif
.endm

.macro return
  LOAD %r0, SNAPSHOT_PC(%r11)
  mtlr %r0
  blr
.endm

#include "harness/guest/abi/targets/probe.inc"

// DW_CFA_expression: that DWARF register is word `index` of the array at r31.
.macro found_at column, index
  .cfi_escape 0x10, \column, 3, 0x8f, (\index * WORD) & 0x7f | 0x80, (\index * WORD) >> 7
.endm

// To an unwinder, this is a signal's trampoline, and r5 points to the interrupted gp_regs.
  .text
function xtc_walk_from_registers
  .cfi_startproc
  .cfi_signal_frame
  .cfi_return_column 67
  .cfi_escape 0x0f, 3, 0x8f, WORD, 0x06  // the frame's address is the saved r1
  .set number, 2
  .rept 30
    found_at number, number
    .set number, number + 1
  .endr
  found_at 0, 0
  found_at 65, 36  // lr
  found_at 67, 32  // the pc
  mflr %r0
  STORE %r0, LR_SLOT(%r1)
  STORE_WITH_UPDATE %r1, -128(%r1)
  STORE %r31, 120(%r1)
  mr %r31, %r5
  bl xtc_walk
  nop
  LOAD %r31, 120(%r1)
  addi %r1, %r1, 128
  LOAD %r0, LR_SLOT(%r1)
  mtlr %r0
  blr
  .cfi_endproc
