// Windows x64. The TEB's description of the stack travels like a register, so that the driver
// always runs under its own.

#include "harness/guest/abi/snapshot_layout.h"

#define BASE %r11
#define SITE %r10
#define SP %rsp
#define AX %rax

.macro locate snapshot
  leaq \snapshot(%rip), BASE
.endm

.macro each operation
  .set slot, SNAPSHOT_REGISTERS
  .irp r, rbx, rbp, rdi, rsi, r12, r13, r14, r15
    \operation movq, \r
    .set slot, slot + 8
  .endr
  .irp n, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    \operation movups, xmm\n
    .set slot, slot + 16
  .endr
  .set slot, SNAPSHOT_TEB(0)
  .irp field, 0x0, 0x8, 0x10, 0x1478
    \operation\()_teb \field
    .set slot, slot + 8
  .endr
.endm

.macro store_one_teb field
  movq %gs:\field, %r9
  movq %r9, slot(BASE)
.endm

.macro load_one_teb field
  movq slot(BASE), %r9
  movq %r9, %gs:\field
.endm

.macro load_arguments
  movq SNAPSHOT_ARGUMENT(0)(BASE), %rcx
  movq SNAPSHOT_ARGUMENT(1)(BASE), %rdx
  movq SNAPSHOT_ARGUMENT(2)(BASE), %r8
  movq SNAPSHOT_ARGUMENT(3)(BASE), %r9
.endm

.macro store_arguments
  movq %rcx, SNAPSHOT_ARGUMENT(0)(BASE)
  movq %rdx, SNAPSHOT_ARGUMENT(1)(BASE)
  movq %rax, SNAPSHOT_RESULT(0)(BASE)
.endm

#include "harness/guest/abi/targets/x86.inc"
