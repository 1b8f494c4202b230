// MIPS n64. A suspended context's stack, from its saved sp upward:
//
//     0  s0-s7    64  gp    72  fp    80  ra    96  f24-f31    160  the caller's frame
//
// gp is callee-saved in n64, unlike in o32. The thread pointer is in no general register.
#include "substrates/asm/object.inc"

#define DWARF_FPR 32
#define INTEGERS 16, 17, 18, 19, 20, 21, 22, 23, 28, 30, 31
#define FLOATS 24, 25, 26, 27, 28, 29, 30, 31

  .set noreorder

function xtc_asm_swap
  .cfi_startproc
  cfc1 $t0, $31
  ld $t1, 8($a1)
  sd $t0, 8($a0)
  ctc1 $t1, $31

function xtc_asm_swap_lean
  daddiu $sp, $sp, -160
  .cfi_def_cfa_offset 160
  .set .Lslot, 0
  .irp n, INTEGERS
    sd $\n, .Lslot($sp)
    .cfi_rel_offset \n, .Lslot
    .set .Lslot, .Lslot + 8
  .endr
  .irp n, FLOATS
    sdc1 $f\n, 96 + 8 * (\n - 24)($sp)
    .cfi_rel_offset DWARF_FPR + \n, 96 + 8 * (\n - 24)
  .endr

  // Both stacks hold the same frame, so the unwind rules stay true across the exchange.
  sd $sp, 0($a0)
  ld $sp, 0($a1)

  .set .Lslot, 0
  .irp n, INTEGERS
    ld $\n, .Lslot($sp)
    .set .Lslot, .Lslot + 8
  .endr
  .irp n, FLOATS
    ldc1 $f\n, 96 + 8 * (\n - 24)($sp)
  .endr
  jr $ra
  daddiu $sp, $sp, 160  // in the delay slot
  .cfi_endproc
end_function xtc_asm_swap_lean
end_function xtc_asm_swap

  .cfi_startproc
  .cfi_undefined $ra
  nop  // unwinders look up the byte before a return address
function xtc_asm_start
  move $t9, $s0  // a function finds its gp from its own address in t9
  jalr $t9
  move $a0, $s1  // in the delay slot
  break
  .cfi_endproc
end_function xtc_asm_start
