// What the three x86 targets share. Each names its registers as FROM, TO, SP and AX.

#include "mutant.inc"

.macro put instruction, r, offset
  \instruction %\r, \offset(FROM)
.endm

.macro get instruction, r, offset
  \instruction \offset(TO), %\r
.endm

// Ends by jumping to the resumed context.
.macro switch_contexts red_zone
  pop RESUME(FROM)
  mov SP, SAVED_SP(FROM)
  save_registers
  stmxcsr FP_CONTROL(FROM)
  fnstcw X87_CONTROL(FROM)
#ifdef FAULT_callers_frame
  movb $0, 64(SP)
#endif
#ifdef FAULT_bad_sp
  mov FROM, SP
#endif
  mov SAVED_SP(TO), SP
  restore_registers
#ifndef FAULT_fp_leak
  ldmxcsr FP_CONTROL(TO)
#endif
#ifndef FAULT_x87_leak
  fldcw X87_CONTROL(TO)
#endif
#ifdef FAULT_direction_flag
  std
#endif
#ifdef FAULT_no_emms
  pxor %mm0, %mm0
#endif
  mov RESUME(TO), AX
#if defined(FAULT_below_sp)
  mov AX, -\red_zone - WORD(SP)
  mov -\red_zone - WORD(SP), AX
#elif defined(VARIANT_red_zone)
  mov AX, -\red_zone(SP)
  mov -\red_zone(SP), AX
#endif
#ifdef FAULT_no_switch
  mov SAVED_SP(FROM), SP
  mov RESUME(FROM), AX
#endif
  jmp *AX
.endm
