// RISC-V LP64D. A suspended context's stack, from its saved sp upward:
//
//     0  s0-s11    96  fs0-fs11    192  ra    208  the caller's frame
//
// gp and tp belong to the thread and are left alone.
#include "substrates/asm/object.inc"

function xtc_asm_swap
  .cfi_startproc
  ld t0, 8(a1)
  fscsr t0, t0
  sd t0, 8(a0)

function xtc_asm_swap_lean
  addi sp, sp, -208
  .cfi_def_cfa_offset 208
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
    sd s\n, 8 * \n(sp)
    .cfi_rel_offset s\n, 8 * \n
    fsd fs\n, 96 + 8 * \n(sp)
    .cfi_rel_offset fs\n, 96 + 8 * \n
  .endr
  sd ra, 192(sp)
  .cfi_rel_offset ra, 192

  // Both stacks hold the same frame, so the unwind rules stay true across the exchange.
  sd sp, 0(a0)
  ld sp, 0(a1)

  ld ra, 192(sp)
  .cfi_restore ra
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
    ld s\n, 8 * \n(sp)
    .cfi_restore s\n
    fld fs\n, 96 + 8 * \n(sp)
    .cfi_restore fs\n
  .endr
  addi sp, sp, 208
  .cfi_def_cfa_offset 0
  ret
  .cfi_endproc
end_function xtc_asm_swap_lean
end_function xtc_asm_swap

  .cfi_startproc
  .cfi_undefined ra
  nop  // unwinders look up the byte before a return address
function xtc_asm_start
  mv a0, s2
  jalr s1
  unimp
  .cfi_endproc
end_function xtc_asm_start
