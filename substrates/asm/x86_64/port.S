// x86-64 System V: the way into a new context. The switch itself is in port.hpp.
#include "substrates/asm/object.inc"

  claim_features 0xc0000002, 1  // GNU_PROPERTY_X86_FEATURE_1_AND: indirect branch tracking

// Jumps rather than calls: `entry` never returns, so a call would leave the return predictor one
// entry too deep, and every later return of the resumer would be mispredicted.
function xtc_asm_start
  .cfi_startproc
  .cfi_undefined %rip
  endbr64
  movq 8(%rsp), %rdi
  jmpq *16(%rsp)
  .cfi_endproc
end_function xtc_asm_start

// `entry` appears to have been called from here. An unwinder finds no caller, and stops.
function xtc_asm_outermost
  .cfi_startproc
  .cfi_undefined %rip
  nop
  ud2
  .cfi_endproc
end_function xtc_asm_outermost

// A return that the branch predictor guesses, for when the return predictor is known to be wrong.
  .p2align 4
function xtc_asm_return
  .cfi_startproc
  movl %edi, %eax
  popq %rcx
  .cfi_def_cfa_offset 0
  .cfi_register %rip, %rcx
  notrack jmpq *%rcx
  .cfi_endproc
end_function xtc_asm_return
