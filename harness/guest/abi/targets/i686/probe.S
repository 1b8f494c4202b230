// System V i386. ecx points to a Snapshot, and edx carries the site. Arguments live on the stack,
// where the driver writes and reads them. Addresses are absolute: finding the pc takes a stack.

#include "harness/guest/abi/targets/probe.inc"
#include "harness/guest/abi/targets/x86.inc"

.macro each operation
  .set slot, SNAPSHOT_REGISTERS
  .irp r, ebx, esi, edi, ebp
    \operation \r
    .set slot, slot + 4
  .endr
.endm

.macro store_one r
  movl %\r, slot(%ecx)
.endm

.macro load_one r
  movl slot(%ecx), %\r
.endm

.macro store snapshot
  movl $\snapshot, %ecx
  each store_one
  movl %esp, SNAPSHOT_SP(%ecx)
  store_fp_control %ecx
.endm

.macro load snapshot
  movl $\snapshot, %ecx
  each load_one
  movl SNAPSHOT_SP(%ecx), %esp
  load_fp_control %ecx
.endm

.macro reached site
  movl $\site, %edx
  jmp arrive
.endm

begin_probe

function xtc_probe_capture
  store xtc_probe_driver
  ret

function xtc_probe_run
  store xtc_probe_driver
  load xtc_probe_departure
  store_fp_control %ecx
  cmpl $SITE_RETURN_0, SNAPSHOT_SITE(%ecx)
  jne 1f
  call *SNAPSHOT_PC(%ecx)
  reached SITE_RETURN_0
1:
  call *SNAPSHOT_PC(%ecx)
  reached SITE_RETURN_1

function xtc_probe_entry_0
  reached SITE_ENTRY_0
function xtc_probe_entry_1
  reached SITE_ENTRY_1
function xtc_probe_fault
  reached SITE_FAULT

arrive:
  store xtc_probe_arrival
  movl %edx, SNAPSHOT_SITE(%ecx)
  movl xtc_probe_driver + SNAPSHOT_SP, %esp
  store_flags %ecx, %esp, %eax
  load xtc_probe_driver
  ret

end_probe
