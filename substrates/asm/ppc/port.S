// 32-bit POWER, System V. powerpc.inc has the switch and its frame.
#include "substrates/asm/object.inc"

#define FRAME 464
#define LR_SLOT 4
#define WORD 4
#define LOAD lwz
#define STORE stw
#define STORE_WITH_UPDATE stwu
#include "substrates/asm/powerpc.inc"

  .cfi_startproc
  .cfi_undefined DWARF_LR
  nop  // unwinders look up the byte before a return address
function xtc_asm_start
  mtctr 14
  mr 3, 15
  bctrl
  trap
  .cfi_endproc
end_function xtc_asm_start
