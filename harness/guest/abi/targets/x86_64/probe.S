// System V x86-64. r11 points to a Snapshot, and r10 carries the site that was reached.

#include "harness/guest/abi/targets/probe.inc"
#include "harness/guest/abi/targets/x86.inc"

.macro each operation
  .set slot, SNAPSHOT_REGISTERS
  .irp r, rbx, rbp, r12, r13, r14, r15
    \operation \r
    .set slot, slot + 8
  .endr
.endm

.macro store_one r
  movq %\r, slot(%r11)
.endm

.macro load_one r
  movq slot(%r11), %\r
.endm

.macro store snapshot
  leaq \snapshot(%rip), %r11
  each store_one
  movq %rsp, SNAPSHOT_SP(%r11)
  store_fp_control %r11
.endm

.macro load snapshot
  leaq \snapshot(%rip), %r11
  each load_one
  movq SNAPSHOT_SP(%r11), %rsp
  load_fp_control %r11
.endm

.macro reached site
  movl $\site, %r10d
  jmp arrive
.endm

begin_probe

function xtc_probe_capture
  store xtc_probe_driver
  ret

function xtc_probe_run
  store xtc_probe_driver
  load xtc_probe_departure
  store_fp_control %r11
  movq SNAPSHOT_ARGUMENT(0)(%r11), %rdi
  movq SNAPSHOT_ARGUMENT(1)(%r11), %rsi
  movq SNAPSHOT_ARGUMENT(2)(%r11), %rdx
  cmpq $SITE_RETURN_0, SNAPSHOT_SITE(%r11)
  jne 1f
  call *SNAPSHOT_PC(%r11)
  reached SITE_RETURN_0
1:
  call *SNAPSHOT_PC(%r11)
  reached SITE_RETURN_1

function xtc_probe_entry_0
  reached SITE_ENTRY_0
function xtc_probe_entry_1
  reached SITE_ENTRY_1
function xtc_probe_fault
  reached SITE_FAULT

arrive:
  store xtc_probe_arrival
  movq %r10, SNAPSHOT_SITE(%r11)
  movq %rdi, SNAPSHOT_ARGUMENT(0)(%r11)
  movq %rsi, SNAPSHOT_ARGUMENT(1)(%r11)
  movq %rax, SNAPSHOT_RESULT(0)(%r11)
  movq %rdx, SNAPSHOT_RESULT(1)(%r11)
  movq xtc_probe_driver + SNAPSHOT_SP(%rip), %rsp
  store_flags %r11, %rsp, %rax
  load xtc_probe_driver
  ret

end_probe
