// System V x86-64.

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
  .irp r, rbx, rbp, r12, r13, r14, r15
    \operation movq, \r
    .set slot, slot + 8
  .endr
.endm

.macro load_arguments
  movq SNAPSHOT_ARGUMENT(0)(BASE), %rdi
  movq SNAPSHOT_ARGUMENT(1)(BASE), %rsi
  movq SNAPSHOT_ARGUMENT(2)(BASE), %rdx
  movq SNAPSHOT_ARGUMENT(3)(BASE), %rcx
  movq SNAPSHOT_ARGUMENT(4)(BASE), %r8
.endm

.macro store_arguments
  movq %rdi, SNAPSHOT_ARGUMENT(0)(BASE)
  movq %rsi, SNAPSHOT_ARGUMENT(1)(BASE)
  movq %rax, SNAPSHOT_RESULT(0)(BASE)
  movq %rdx, SNAPSHOT_RESULT(1)(BASE)
.endm

#include "harness/guest/abi/targets/x86.inc"
