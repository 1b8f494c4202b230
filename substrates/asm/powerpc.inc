// The switch of the two big-endian POWER ports. A suspended context's stack, from its saved r1:
//
//      0  back chain      32  whether there are vectors    36  vrsave    40  cr
//     48  v20-v31        240  f14-f31                     384  r14-r31
//     FRAME  the caller's frame, with lr at LR_SLOT
//
// A port defines FRAME and LR_SLOT, and the word's size and its three instructions.
//
// Only some of these processors have AltiVec, and a program may use it though this library was
// built without. `make` asks the kernel, and the answer is handed from frame to frame, so the switch
// needs no address of its own. r2 and r13 are the same at every call site, and are left alone.

#define HAS_VECTORS 32
#define VRSAVE 36
#define CONDITION 40
#define VECTOR(n) (48 + 16 * ((n) - 20))
#define FLOAT(n) (240 + 8 * ((n) - 14))
#define INTEGER(n) (384 + WORD * ((n) - 14))
#define SAVED 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
#define DWARF_FPR 32
#define DWARF_LR 65
#define DWARF_CR2 70  // stands for all of cr
#define DWARF_VR 77

  .machine altivec

function xtc_asm_swap
  .cfi_startproc
  mffs 0
  lfd 1, 8(4)
  stfd 0, 8(3)
  mtfsf 0xff, 1

function xtc_asm_swap_lean
  .cfi_remember_state
  mflr 0
  mfcr 12
  STORE 0, LR_SLOT(1)
  .cfi_offset DWARF_LR, LR_SLOT
  STORE_WITH_UPDATE 1, -FRAME(1)
  .cfi_def_cfa_offset FRAME
  stw 12, CONDITION(1)
  .cfi_rel_offset DWARF_CR2, CONDITION

  // r1 stays on the old stack to the end, where signals and unwinders find a whole frame.
  LOAD 11, 0(4)
  .irp n, SAVED
    STORE \n, INTEGER(\n)(1)
    .cfi_rel_offset \n, INTEGER(\n)
    stfd \n, FLOAT(\n)(1)
    .cfi_rel_offset DWARF_FPR + \n, FLOAT(\n)
  .endr

  lwz 5, HAS_VECTORS(11)
  stw 5, HAS_VECTORS(1)
  cmpwi 5, 0
  beq 1f
  .cfi_remember_state
  mfvrsave 5
  lwz 6, VRSAVE(11)
  stw 5, VRSAVE(1)
  mtvrsave 6
  .irp n, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    li 5, VECTOR(\n)
    stvx \n, 1, 5
    .cfi_rel_offset DWARF_VR + \n, VECTOR(\n)
    lvx \n, 11, 5
  .endr
  .cfi_restore_state
1:
  STORE 1, 0(3)

  LOAD 0, FRAME + LR_SLOT(11)
  lwz 12, CONDITION(11)
  mtlr 0
  mtcrf 0x38, 12
  .irp n, SAVED
    LOAD \n, INTEGER(\n)(11)
    lfd \n, FLOAT(\n)(11)
  .endr
  addi 1, 11, FRAME
  .cfi_restore_state
  blr
  .cfi_endproc
end_function xtc_asm_swap_lean
end_function xtc_asm_swap
