// s390x ELF. Everything fits the 160-byte save area that each caller provides, so the switch needs
// no frame. From a suspended context's saved r15 upward:
//
//     0  back chain    16  f8-f11    48  r6-r14    128  f12-f15    160  the caller's locals
//
// a0 and a1 hold the thread pointer and are left alone.
#include "substrates/asm/object.inc"

.macro each_float action
  .irp n, 8, 9, 10, 11
    \action %f\n, (16 + 8 * (\n - 8))
  .endr
  .irp n, 12, 13, 14, 15
    \action %f\n, (128 + 8 * (\n - 12))
  .endr
.endm

.macro save_float register, offset
  std \register, \offset(%r15)
  .cfi_rel_offset \register, \offset
.endm

.macro load_float register, offset
  ld \register, \offset(%r15)
.endm

function xtc_asm_swap
  .cfi_startproc
  stfpc 12(%r2)  // the low half of a big-endian FpControl
  lfpc 12(%r3)

function xtc_asm_swap_lean
  stmg %r6, %r14, 48(%r15)
  .irp n, 6, 7, 8, 9, 10, 11, 12, 13, 14
    .cfi_rel_offset %r\n, 8 * \n
  .endr
  each_float save_float

  stg %r15, 0(%r2)
  lg %r15, 0(%r3)

  each_float load_float
  lmg %r6, %r14, 48(%r15)
  br %r14
  .cfi_endproc
end_function xtc_asm_swap_lean
end_function xtc_asm_swap

  .cfi_startproc
  .cfi_undefined %r14
  nopr %r0  // unwinders look up the byte before a return address
function xtc_asm_start
  lgr %r2, %r7
  basr %r14, %r6
  .short 0  // an illegal instruction
  .cfi_endproc
end_function xtc_asm_start
