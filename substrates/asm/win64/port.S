// Windows x64. A suspended context's stack, from its saved rsp upward:
//
//     0  xmm6-xmm15    160  six fields of the TEB    216  rsi rdi rbx r12-r15 rbp    280  rip
//
// Exception dispatch and stack probes read the stack's bounds from the thread environment block
// (TEB). Wine also keeps its list of exception handlers there, which Windows does not. A new
// context takes FiberData and GuaranteedStackBytes from the one that starts it, in r8 and r9d.
#include "substrates/asm/object.inc"

#define FIBER_DATA 0x0020
#define GUARANTEED_STACK_BYTES 0x1748

.macro each_teb_field action
  \action 0x0000, 160  // ExceptionList
  \action 0x0008, 168  // StackBase
  \action 0x0010, 176  // StackLimit
  \action 0x1478, 184  // DeallocationStack
.endm

.macro save_field field, offset
  movq %gs:\field, %rax
  movq %rax, \offset(%rsp)
.endm

.macro load_field field, offset
  movq \offset(%rsp), %rax
  movq %rax, %gs:\field
.endm

// A leaf that touches no stack needs no unwind data.
function xtc_asm_swap
  stmxcsr 8(%rcx)
  fnstcw 12(%rcx)
  ldmxcsr 8(%rdx)
  movzwl 12(%rdx), %eax
  cmpw %ax, 12(%rcx)
  jne .Lload_x87

function xtc_asm_swap_lean
  .seh_proc xtc_asm_swap_lean
  .irp register, rbp, r15, r14, r13, r12, rbx, rdi, rsi
    pushq %\register
    .seh_pushreg %\register
  .endr
  subq $216, %rsp
  .seh_stackalloc 216
  .irp n, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    movaps %xmm\n, 16 * (\n - 6)(%rsp)
    .seh_savexmm %xmm\n, 16 * (\n - 6)
  .endr
  .seh_endprologue
  each_teb_field save_field
  movq %gs:FIBER_DATA, %r8
  movl %gs:GUARANTEED_STACK_BYTES, %r9d
  movq %r8, 192(%rsp)
  movl %r9d, 200(%rsp)

  movq %rsp, (%rcx)
  movq (%rdx), %rsp

  each_teb_field load_field
  load_field FIBER_DATA, 192
  movl 200(%rsp), %eax
  movl %eax, %gs:GUARANTEED_STACK_BYTES
  .irp n, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    movaps 16 * (\n - 6)(%rsp), %xmm\n
  .endr
  addq $216, %rsp
  .irp register, rsi, rdi, rbx, r12, r13, r14, r15, rbp
    popq %\register
  .endr
  ret  // the unwinder recognises an epilogue by its exact form, which rules out pop and jmp
  .seh_endproc

// The x87 traps as soon as a raised flag is unmasked, so the old context's flags must go first.
.Lload_x87:
  fnclex
  fldcw 12(%rdx)
  jmp xtc_asm_swap_lean

// Above the home area that `entry` is owed lies a null return address, where unwinding ends.
  .seh_proc xtc_asm_outermost
xtc_asm_outermost:
  subq $40, %rsp  // never runs: it only describes the frame
  .seh_stackalloc 40
  .seh_endprologue
  nop
function xtc_asm_start
  movq %r8, %gs:FIBER_DATA
  movl %r9d, %gs:GUARANTEED_STACK_BYTES
  movq %rsi, %rcx
  callq *%rdi
  ud2
  .seh_endproc
