// SPARC V9. flushw writes every caller's register window to its frame, so the switch has only the
// call site to store. A suspended context's stack, from its saved sp plus the bias upward:
//
//     0  l0-l7    64  i0-i7    128  the call site, in an argument slot that the callee owns
//
// The switch changes fp, never sp: a trap at any instruction spills the current window through sp,
// which would overwrite the other context's. `restore` then loads the window and changes stacks in
// one step. g6 and g7 belong to the system and are left alone.
#include "substrates/asm/object.inc"

#define CALL_SITE (2047 + 128)

function xtc_asm_swap
  .cfi_startproc
  stx %fsr, [%o0 + 8]
  ldx [%o1 + 8], %fsr

function xtc_asm_swap_lean
  stx %o7, [%sp + CALL_SITE]
  save %sp, -176, %sp
  .cfi_window_save
  .cfi_def_cfa_register %fp
  .cfi_offset %o7, 128
  flushw
  stx %fp, [%i0]
  ldx [%i1], %fp
  ldx [%fp + CALL_SITE], %i7
  ret
   restore
  .cfi_endproc
end_function xtc_asm_swap_lean
end_function xtc_asm_swap

  .cfi_startproc
  .cfi_undefined %o7
  nop  // unwinders look up the call and its delay slot
  nop
function xtc_asm_start
  call %l0
   mov %l1, %o0
  illtrap 0
  .cfi_endproc
end_function xtc_asm_start
