// What every probe opens and closes with. probe.hpp explains the design, and x86_64/probe.S is
// the one to read first. A probe stores its registers in the order of the convention.cpp beside it.

#include "harness/guest/abi/snapshot_layout.h"

.macro function name
  .globl \name
#ifdef __ELF__
  .type \name, %function
#endif
\name:
.endm

.macro begin_probe
  .text
  .balign 16
  .globl xtc_probe_begin
xtc_probe_begin:
.endm

.macro end_probe
  .globl xtc_probe_end
xtc_probe_end:
#ifdef __ELF__
  .section .note.GNU-stack, "", %progbits
#endif
.endm
