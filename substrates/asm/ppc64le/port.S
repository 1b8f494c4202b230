// 64-bit POWER, ELFv2. A suspended context's stack, around its saved r1:
//
//     -96  v20-v25    0  linkage    32  r14-r31    176  f14-f31    320  v26-v31
//     416  the caller's linkage, with cr at 424 and lr at 432
//
// POWER8 stores a vector only at the sum of two registers. Half the vectors lie just below the
// caller's r1 and half just below ours, each inside the 288-byte red zone while it is touched, so
// six offsets serve all twenty-four accesses.
//
// r13 belongs to the thread. r2 is the same at every call site, since the symbols are hidden.
#include "substrates/asm/object.inc"

  .abiversion 2

#define FRAME 416
#define DWARF_FPR 32
#define DWARF_LR 65
#define DWARF_CR2 70
#define DWARF_VR 77

// Six vectors from `first` on, at r1 plus r5 to r10. `depth` is how far r1 is below the caller's.
.macro save_vectors first, depth
  .irp n, 0, 1, 2, 3, 4, 5
    stvx \first + \n, 1, 5 + \n
    .cfi_offset DWARF_VR + \first + \n, 16 * \n - 96 - \depth
  .endr
.endm

.macro load_vectors first
  .irp n, 0, 1, 2, 3, 4, 5
    lvx \first + \n, 1, 5 + \n
    .cfi_restore DWARF_VR + \first + \n
  .endr
.endm

function xtc_asm_swap
  .cfi_startproc
  mffs 0
  lfd 1, 8(4)
  stfd 0, 8(3)
  mtfsf 0xff, 1, 1, 0  // all 64 bits: the decimal rounding mode is in the upper half

function xtc_asm_swap_lean
  mflr 0
  mfcr 11
  std 0, 16(1)
  .cfi_offset DWARF_LR, 16
  stw 11, 8(1)
  .irp n, 0, 1, 2
    .cfi_offset DWARF_CR2 + \n, 8
  .endr
  .irp n, 0, 1, 2, 3, 4, 5
    li 5 + \n, 16 * \n - 96
  .endr
  save_vectors 26, 0
  stdu 1, -FRAME(1)
  .cfi_def_cfa_offset FRAME
  save_vectors 20, FRAME
  .irp n, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    std \n, 32 + 8 * (\n - 14)(1)
    .cfi_rel_offset \n, 32 + 8 * (\n - 14)
    stfd \n, 176 + 8 * (\n - 14)(1)
    .cfi_rel_offset DWARF_FPR + \n, 176 + 8 * (\n - 14)
  .endr

  std 1, 0(3)
  ld 1, 0(4)

  ld 0, FRAME + 16(1)
  lwz 11, FRAME + 8(1)
  mtlr 0
  mtcrf 0x38, 11
  .irp n, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    ld \n, 32 + 8 * (\n - 14)(1)
    .cfi_restore \n
    lfd \n, 176 + 8 * (\n - 14)(1)
    .cfi_restore DWARF_FPR + \n
  .endr
  load_vectors 20
  addi 1, 1, FRAME
  .cfi_def_cfa_offset 0
  load_vectors 26
  blr
  .cfi_endproc
end_function xtc_asm_swap_lean
end_function xtc_asm_swap

  .cfi_startproc
  .cfi_undefined DWARF_LR
  nop  // unwinders look up the byte before a return address
function xtc_asm_start
  mr 12, 14  // a function finds its TOC from its own address in r12
  mr 3, 15
  mtctr 12
  bctrl
  trap
  .cfi_endproc
end_function xtc_asm_start
