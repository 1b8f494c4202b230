// AArch64: the way into a new context. The switch itself is in port.hpp.
#include "substrates/asm/object.inc"

  claim_features 0xc0000000, 3  // GNU_PROPERTY_AARCH64_FEATURE_1_AND: BTI, pointer authentication

function xtc_asm_start
  .cfi_startproc
  .cfi_undefined x30
  hint 36  // bti j
  ldp x0, x16, [sp], 16
  adr x30, 1f
  br x16  // under BTI, a jump through x16 or x17 may land where a call may
1:
  brk 0
  .cfi_endproc
end_function xtc_asm_start
