// LoongArch LP64D. A suspended context's stack, from its saved sp upward:
//
//     0  fp, s0-s8 (r22-r31)    80  fs0-fs7 (f24-f31)    144  ra    160  the caller's frame
//
// tp and r21 belong to the thread and are left alone.
#include "substrates/asm/object.inc"

#define DWARF_RA 1
#define DWARF_FPR 32

function xtc_asm_swap
  .cfi_startproc
  movfcsr2gr $t0, $fcsr0
  ld.d $t1, $a1, 8
  st.d $t0, $a0, 8
  movgr2fcsr $fcsr0, $t1

function xtc_asm_swap_lean
  addi.d $sp, $sp, -160
  .cfi_def_cfa_offset 160
  .irp n, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    st.d $r\n, $sp, 8 * (\n - 22)
    .cfi_rel_offset \n, 8 * (\n - 22)
  .endr
  .irp n, 24, 25, 26, 27, 28, 29, 30, 31
    fst.d $f\n, $sp, 80 + 8 * (\n - 24)
    .cfi_rel_offset DWARF_FPR + \n, 80 + 8 * (\n - 24)
  .endr
  st.d $ra, $sp, 144
  .cfi_rel_offset DWARF_RA, 144

  // Both stacks hold the same frame, so the unwind rules stay true across the exchange.
  st.d $sp, $a0, 0
  ld.d $sp, $a1, 0

  ld.d $ra, $sp, 144
  .cfi_restore DWARF_RA
  .irp n, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    ld.d $r\n, $sp, 8 * (\n - 22)
    .cfi_restore \n
  .endr
  .irp n, 24, 25, 26, 27, 28, 29, 30, 31
    fld.d $f\n, $sp, 80 + 8 * (\n - 24)
    .cfi_restore DWARF_FPR + \n
  .endr
  addi.d $sp, $sp, 160
  .cfi_def_cfa_offset 0
  jr $ra
  .cfi_endproc
end_function xtc_asm_swap_lean
end_function xtc_asm_swap

  .cfi_startproc
  .cfi_undefined DWARF_RA
  nop  // unwinders look up the byte before a return address
function xtc_asm_start
  move $a0, $s1
  jirl $ra, $s0, 0
  break 0
  .cfi_endproc
end_function xtc_asm_start
