// 64-bit POWER, ELFv1. powerpc.inc has the switch and its frame.
#include "substrates/asm/object.inc"

#define FRAME 528
#define LR_SLOT 16
#define WORD 8
#define LOAD ld
#define STORE std
#define STORE_WITH_UPDATE stdu
#include "substrates/asm/powerpc.inc"

  .cfi_startproc
  .cfi_undefined DWARF_LR
  nop  // unwinders look up the byte before a return address
function xtc_asm_start
  ld 0, 0(14)  // the entry function's descriptor: its code, its TOC and its environment
  ld 2, 8(14)
  ld 11, 16(14)
  mtctr 0
  mr 3, 15
  bctrl
  trap
  .cfi_endproc
end_function xtc_asm_start
