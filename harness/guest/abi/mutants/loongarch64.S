#include "mutant.inc"

#define DWARF_RA 1

.macro put instruction, r, offset:vararg
  \instruction $\r, $a0, \offset
.endm

.macro get instruction, r, offset:vararg
  \instruction $\r, $a1, \offset
.endm

.macro registers
  bank st.d, ld.d, 8, s0, s1, s2, s3, s4, s5, s6, s7, s8, fp
  bank fst.d, fld.d, 8, fs0, fs1, fs2, fs3, fs4, fs5, fs6, fs7
.endm

.macro halve r
  movgr2frh.w $\r, $zero
.endm

.macro touch r
  addi.d $\r, $\r, 16
.endm

function xtc_context_switch
  st.d $ra, $a0, RESUME
  st.d $sp, $a0, SAVED_SP
  save_registers
  movfcsr2gr $t0, $fcsr0
  st.d $t0, $a0, FP_CONTROL
#ifdef FAULT_bad_sp
  move $sp, $a0
#endif
  ld.d $sp, $a1, SAVED_SP
  ld.d $ra, $a1, RESUME
  restore_registers
#ifndef FAULT_fp_leak
  ld.d $t0, $a1, FP_CONTROL
  movgr2fcsr $fcsr0, $t0
#endif
#ifdef TOUCH
  touch TOUCH
#endif
#ifdef FAULT_below_sp
  st.d $ra, $sp, -8
  ld.d $ra, $sp, -8
#endif
  jr $ra

function mutant_start
  .cfi_startproc
  no_caller DWARF_RA
  move $fp, $zero
#ifdef FAULT_frame_chain
  move $fp, $a1
#endif
  ld.d $a0, $a1, ARGUMENT
  ld.d $t1, $a1, ENTRY
  jirl $ra, $t1, 0
  break 0
  .cfi_endproc

stack_rules 16
