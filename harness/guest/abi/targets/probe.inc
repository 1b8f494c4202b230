// The probe's control flow, for every target. probe.hpp explains the design, and riscv64/probe.S is
// the one to read first.
//
// A target's probe.S keeps one scratch register pointing to a Snapshot, and another for the site.
// It defines these macros, and then includes this file:
//
//   store SNAPSHOT       points to it, and stores there the stack pointer, the return address and
//                        the registers, in the order of the convention.cpp beside it
//   load SNAPSHOT        the reverse, floating-point control included
//   store_fp_control
//   prepare_call LABEL   loads the arguments that go in scratch registers, and branches unless the
//                        site is SITE_RETURN_0
//   call_switch SITE     calls the Snapshot's pc
//   reached SITE         notes the site and branches to `arrive`, without using the stack
//   store_outcome        stores the site, the arguments and the results
//   return               to the address that `store` or `load` last saw

.macro function name
  .globl \name
#ifdef __ELF__
  .type \name, %function
#endif
#if _CALL_ELF == 1
  describe \name
#else
\name:
#endif
.endm

.macro store_all snapshot
  store \snapshot
  store_fp_control
.endm

  .text
  .balign 16
  .globl xtc_probe_begin
xtc_probe_begin:

function xtc_probe_capture
  store_all xtc_probe_driver
  return

function xtc_probe_run
  store_all xtc_probe_driver
  load xtc_probe_departure
  store_fp_control  // read back, since hardware may ignore some bits
  prepare_call .Lcall_1
  call_switch SITE_RETURN_0
  reached SITE_RETURN_0

// The two sites numbered 1 stand together, so that they can be in another instruction set.
.Lcall_1:
  call_switch SITE_RETURN_1
  reached SITE_RETURN_1
function xtc_probe_entry_1
  reached SITE_ENTRY_1

function xtc_probe_entry_0
  reached SITE_ENTRY_0
function xtc_probe_fault
  reached SITE_FAULT

#if defined(__ELF__) && _CALL_ELF != 1
  .type arrive, %function
#endif
arrive:
  store_all xtc_probe_arrival
  store_outcome
  load xtc_probe_driver
  return

  .globl xtc_probe_end
xtc_probe_end:

#ifdef __ELF__
  .section .note.GNU-stack, "", %progbits
#endif
