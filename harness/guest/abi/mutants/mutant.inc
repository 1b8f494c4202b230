// One correct switch per target, from which the preprocessor makes the mutants:
//
//   -DLOSE=reg       neither saves nor restores it
//   -DUNSAVED=reg    restores it, but never saves it
//   -DHALF=reg       restores only its low half
//   -DEARLY=reg      restores it from the next register's slot
//   -DTOUCH=reg      changes a reserved register
//   -DFAULT_name     one of the other faults
//
// expected.txt says what must catch each. A target's file defines `put` and `get`, which apply an
// instruction to a register and its slot, and `registers`, which lists the banks.

#include "context.h"

#ifdef WRAPPED
#define xtc_context_switch mutant_switch
#endif

.macro bank save, restore, size, names:vararg
  .irp r, \names
    .ifnc \r, LOSE
      .if saving
        .ifnc \r, UNSAVED
          put \save, \r, slot
        .endif
      .else
        .ifc \r, EARLY
          get \restore, \r, slot + \size
        .else
          get \restore, \r, slot
        .endif
        .ifc \r, HALF
          halve \r
        .endif
      .endif
    .endif
    .set slot, slot + \size
  .endr
.endm

.macro save_registers
  .set saving, 1
  .set slot, REGISTERS
  registers
.endm

.macro restore_registers
  .set saving, 0
  .set slot, REGISTERS
  registers
.endm

.macro function name
  .text
  .balign 16
  .globl \name
#ifdef __ELF__
  .type \name, %function
#endif
#if _CALL_ELF == 1
  .pushsection .opd, "aw"
  .balign 8
\name:
  .quad .Lcode_of_\name, .TOC.@tocbase, 0
  .popsection
.Lcode_of_\name:
#else
\name:
#endif
.endm

// Marks the outermost frame for a DWARF unwinder.
.macro no_caller return_address
#ifndef FAULT_endless_unwind
  .cfi_undefined \return_address
#endif
.endm

.macro constant name, value
  .globl \name
\name:
  .long \value
.endm

// Ends a target's file, and tells make.c about its stack.
.macro stack_rules alignment, callee_area=0, bias=0
  .data
  .balign 4
  constant mutant_alignment, \alignment
  constant mutant_callee_area, \callee_area
  constant mutant_bias, \bias
#if defined(__ELF__) && (defined(__x86_64__) || defined(__i386__) || defined(__aarch64__))
  // A property note that claims nothing.
  .section .note.gnu.property, "a", %note
  .balign WORD
  .long 4, 8 + WORD, 5
  .asciz "GNU"
#ifdef __aarch64__
  .long 0xc0000000, 4, 0
#else
  .long 0xc0000002, 4, 0
#endif
  .balign WORD
#endif
#if defined(FAULT_executable_stack)
  .section .note.GNU-stack, "x", %progbits
#elif defined(__ELF__) && !defined(FAULT_no_stack_note)
  .section .note.GNU-stack, "", %progbits
#endif
.endm
