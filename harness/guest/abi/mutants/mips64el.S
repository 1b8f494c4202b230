#include "mutant.inc"

.macro put instruction, r, offset
  \instruction $\r, \offset($a0)
.endm

.macro get instruction, r, offset
  \instruction $\r, \offset($a1)
.endm

.macro registers
  bank sd, ld, 8, s0, s1, s2, s3, s4, s5, s6, s7, gp, fp
  bank sdc1, ldc1, 8, f24, f25, f26, f27, f28, f29, f30, f31
.endm

.macro halve r
  mthc1 $zero, $\r
.endm

function xtc_context_switch
  sd $ra, RESUME($a0)
  sd $sp, SAVED_SP($a0)
  save_registers
  cfc1 $t0, $31
  sd $t0, FP_CONTROL($a0)
#ifdef FAULT_bad_sp
  move $sp, $a0
#endif
  ld $sp, SAVED_SP($a1)
  ld $ra, RESUME($a1)
  restore_registers
#ifndef FAULT_fp_leak
  ld $t0, FP_CONTROL($a1)
  dins $t0, $zero, 12, 6  // a cause that is set would trap at once
  ctc1 $t0, $31
#endif
#ifdef FAULT_below_sp
  sd $ra, -8($sp)
  ld $ra, -8($sp)
#endif
  jr $ra

function mutant_start
  .cfi_startproc
  no_caller $ra
  ld $a0, ARGUMENT($a1)
#ifdef FAULT_no_t9
  ld $t0, ENTRY($a1)
  jalr $t0
#else
  ld $t9, ENTRY($a1)
  jalr $t9
#endif
  break
  .cfi_endproc

stack_rules 16
