// The floating-point state and the flags of the three x86 targets. `base` points to a Snapshot.

.macro store_fp_control base
  stmxcsr SNAPSHOT_FP_CONTROL(0)(\base)
  fnstcw SNAPSHOT_FP_CONTROL(1)(\base)
.endm

// fninit empties the x87 stack, and drops pending exceptions that unmasking would raise.
.macro load_fp_control base
  fninit
  ldmxcsr SNAPSHOT_FP_CONTROL(0)(\base)
  fldcw SNAPSHOT_FP_CONTROL(1)(\base)
.endm

// Needs a stack that can be trusted, and leaves the direction flag clear.
.macro store_flags base, sp, ax
  pushf
  pop \ax
  cld
  andl $0x400, %eax
  movl %eax, SNAPSHOT_DIRECTION_FLAG(\base)
  sub $32, \sp
  fnstenv (\sp)
  movzwl 8(\sp), %eax  // the tag word: all ones when every register is empty
  xorl $0xffff, %eax
  movl %eax, SNAPSHOT_X87_IN_USE(\base)
.endm
