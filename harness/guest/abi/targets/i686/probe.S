// System V i386. Arguments live on the stack, where the driver writes and reads them.

#include "harness/guest/abi/snapshot_layout.h"

#define BASE %ecx
#define SITE %edx
#define SP %esp
#define AX %eax

// By its absolute address: finding the pc takes a stack.
.macro locate snapshot
  movl $\snapshot, BASE
.endm

.macro each operation
  .set slot, SNAPSHOT_REGISTERS
  .irp r, ebx, esi, edi, ebp
    \operation movl, \r
    .set slot, slot + 4
  .endr
.endm

.macro load_arguments
.endm

.macro store_arguments
  movl %eax, SNAPSHOT_RESULT(0)(BASE)
.endm

#include "harness/guest/abi/targets/x86.inc"
