// 64-bit POWER, ELFv2. A suspended context's stack, from its saved r1 upward:
//
//     0  linkage    32  six blocks    512  the caller's linkage, with cr at 520 and lr at 528
//
// Each block holds the next three of r14-r31 and of f14-f31, and the next two of v20-v31:
//
//     0  r r r    24  f f f    48  v v
//
// POWER8 reaches a vector only at the sum of two registers. So r11 walks the blocks, moved on by
// the first store or load of each, and two offsets serve all twenty-four vector accesses.
//
// r13 belongs to the thread. r2 is the same at every call site, since the symbols are hidden.
#include "substrates/asm/object.inc"

  .abiversion 2

#define LINKAGE 32
#define BLOCK 80
#define FRAME (LINKAGE + 6 * BLOCK)
#define FLOATS 24
#define VECTORS 48
#define DWARF_FPR 32
#define DWARF_LR 65
#define DWARF_CR2 70
#define DWARF_VR 77

// Stores or loads block `n`. r11 starts at the frame for block 0, and else at the block before.
.macro block n, integer_with_update, integer, float, vector
  .if \n == 0
    \integer_with_update 14, LINKAGE(11)
  .else
    \integer_with_update 14 + 3 * \n, BLOCK(11)
  .endif
  \integer 15 + 3 * \n, 8(11)
  \integer 16 + 3 * \n, 16(11)
  .irp i, 0, 1, 2
    \float 14 + 3 * \n + \i, FLOATS + 8 * \i(11)
  .endr
  \vector 20 + 2 * \n, 11, 5
  \vector 21 + 2 * \n, 11, 6
.endm

.macro describe_block n
  .irp i, 0, 1, 2
    .cfi_rel_offset 14 + 3 * \n + \i, LINKAGE + BLOCK * \n + 8 * \i
    .cfi_rel_offset DWARF_FPR + 14 + 3 * \n + \i, LINKAGE + BLOCK * \n + FLOATS + 8 * \i
  .endr
  .irp i, 0, 1
    .cfi_rel_offset DWARF_VR + 20 + 2 * \n + \i, LINKAGE + BLOCK * \n + VECTORS + 16 * \i
  .endr
.endm

function xtc_asm_swap
  .cfi_startproc
  mffs 0
  lfd 1, 8(4)
  stfd 0, 8(3)
  mtfsf 0xff, 1, 1, 0  // all 64 bits: the decimal rounding mode is in the upper half

function xtc_asm_swap_lean
  .cfi_remember_state
  mflr 0
  mfcr 12
  std 0, 16(1)
  .cfi_offset DWARF_LR, 16
  stw 12, 8(1)
  .irp n, 0, 1, 2
    .cfi_offset DWARF_CR2 + \n, 8
  .endr
  li 5, VECTORS
  li 6, VECTORS + 16
  stdu 1, -FRAME(1)
  .cfi_def_cfa_offset FRAME
  mr 11, 1
  .irp n, 0, 1, 2, 3, 4, 5
    block \n, stdu, std, stfd, stvx
    describe_block \n
  .endr
  std 1, 0(3)

  // r1 stays on the old stack to the end, where signals and unwinders find a whole frame.
  ld 11, 0(4)
  ld 0, FRAME + 16(11)
  lwz 12, FRAME + 8(11)
  mtlr 0
  mtcrf 0x38, 12
  .irp n, 0, 1, 2, 3, 4, 5
    block \n, ldu, ld, lfd, lvx
  .endr
  addi 1, 11, BLOCK
  .cfi_restore_state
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
