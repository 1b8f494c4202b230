// i386 System V. A suspended context's stack, from its saved esp upward:
//
//     0  edi    4  esi    8  ebx    12  ebp    16  the return address
//
// The arguments arrive in eax and edx. port.hpp swaps floating-point control.
#include "substrates/asm/object.inc"

  claim_features 0xc0000002, 1  // GNU_PROPERTY_X86_FEATURE_1_AND: indirect branch tracking

function xtc_asm_swap_lean
  .cfi_startproc
  .irp register, %ebp, %ebx, %esi, %edi
    pushl \register
    .cfi_adjust_cfa_offset 4
    .cfi_rel_offset \register, 0
  .endr

  // Both stacks hold the same frame, so the unwind rules stay true across the exchange.
  movl %esp, (%eax)
  movl (%edx), %esp

  .irp register, %edi, %esi, %ebx, %ebp
    popl \register
    .cfi_adjust_cfa_offset -4
    .cfi_restore \register
  .endr
  ret
  .cfi_endproc
end_function xtc_asm_swap_lean

  .cfi_startproc
  .cfi_undefined %eip
  nop  // unwinders look up the byte before a return address
function xtc_asm_start
  call *%edi
  ud2
  .cfi_endproc
end_function xtc_asm_start
