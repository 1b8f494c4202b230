// 32-bit Arm, hard float (AAPCS-VFP). A suspended context's stack, from its saved sp upward:
//
//     0  d8-d15    64  r4-r11    96  r12, to keep sp 8-byte aligned    100  lr
//
// This is A32 code. Popping pc and blx both pick the instruction set from the address, so callers
// and entries may be Thumb.
#include "substrates/asm/object.inc"

  .syntax unified
  .arm
  .eabi_attribute Tag_ABI_align_preserved, 1

// EHABI has one unwind rule per function and cannot describe a prologue or an epilogue. No exception
// passes through the switch, and an unwinder that interrupts it had better stop than guess.
function xtc_asm_swap
  .fnstart
  .cantunwind
  vmrs r2, fpscr
  ldr r3, [r1, #4]
  str r2, [r0, #4]
  vmsr fpscr, r3

function xtc_asm_swap_lean
  push {r4-r12, lr}
  vpush {d8-d15}
  str sp, [r0]
  ldr sp, [r1]
  vpop {d8-d15}
  pop {r4-r12, pc}
end_function xtc_asm_swap_lean
end_function xtc_asm_swap

function xtc_asm_start
  mov r0, r5
  blx r4
  udf #0
  .fnend
end_function xtc_asm_start
