// The probe of the three x86 targets. Each names the registers BASE, which points to a Snapshot,
// SITE, SP and AX, and defines these macros before it includes this file:
//
//   locate SNAPSHOT    points BASE to it
//   each OPERATION     applies store_one or load_one to every register
//   load_arguments
//   store_arguments    and the results

.macro store_one move, r
  \move %\r, slot(BASE)
.endm

.macro load_one move, r
  \move slot(BASE), %\r
.endm

.macro store snapshot
  locate \snapshot
  each store_one
  mov SP, SNAPSHOT_SP(BASE)
.endm

.macro load snapshot
  locate \snapshot
  each load_one
  mov SNAPSHOT_SP(BASE), SP
  fninit  // empties the x87 stack, and drops pending exceptions that unmasking would raise
  ldmxcsr SNAPSHOT_FP_CONTROL(0)(BASE)
  fldcw SNAPSHOT_FP_CONTROL(1)(BASE)
.endm

.macro store_fp_control
  stmxcsr SNAPSHOT_FP_CONTROL(0)(BASE)
  fnstcw SNAPSHOT_FP_CONTROL(1)(BASE)
.endm

.macro prepare_call other_site
  load_arguments
  movl $0x5a510000, %eax  // no result by chance, and for a variadic callee no vector arguments
  cmpl $SITE_RETURN_0, SNAPSHOT_SITE(BASE)
  jne \other_site
.endm

.macro call_switch site
  call *SNAPSHOT_PC(BASE)
.endm

.macro reached site
  mov $\site, SITE
  jmp arrive
.endm

// Leaves the direction flag clear.
.macro store_flags
  pushf
  pop AX
  cld
  andl $0x400, %eax
  movl %eax, SNAPSHOT_DIRECTION_FLAG(BASE)
  sub $32, SP
  fnstenv (SP)
  movzwl 8(SP), %eax  // the tag word: all ones when every register is empty
  xorl $0xffff, %eax
  movl %eax, SNAPSHOT_X87_IN_USE(BASE)
.endm

// The flags can be read only through a stack, and only the driver's can be trusted.
.macro store_outcome
  mov SITE, SNAPSHOT_SITE(BASE)
  store_arguments
  locate xtc_probe_driver
  mov SNAPSHOT_SP(BASE), SP
  locate xtc_probe_arrival
  store_flags
.endm

.macro return
  ret
.endm

#include "harness/guest/abi/targets/probe.inc"
