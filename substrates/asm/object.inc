// What the ports' assembly files share: how ELF, Mach-O and PE spell a private function, and the
// notes that keep a program's hardening on.

#if defined(__ELF__)

.macro function name
  .globl \name
  .hidden \name
  .type \name, %function
#if _CALL_ELF == 1  // POWER's ELFv1, where a function's symbol is its descriptor
  .pushsection .opd, "aw"
  .p2align 3
\name:
  .quad .Lcode_of_\name, .TOC.@tocbase, 0
  .popsection
#else
\name:
#endif
.Lcode_of_\name:
.endm

.macro end_function name
  .size \name, . - .Lcode_of_\name
.endm

// The linker keeps a feature only if every object claims it. Ours claim branch protection, and
// never a shadow stack, which a switch would have to swap too.
.macro claim_features property, features
  .pushsection .note.gnu.property, "a", %note
  .balign __SIZEOF_POINTER__
  .long 4, 8 + __SIZEOF_POINTER__, 5  // sizes of the name and the descriptor; NT_GNU_PROPERTY_TYPE_0
  .asciz "GNU"
  .long \property, 4, \features
  .balign __SIZEOF_POINTER__
  .popsection
.endm

  .section .note.GNU-stack, "", %progbits

#elif defined(__APPLE__)

.macro function name
  .globl _\name
  .private_extern _\name
_\name:
.endm

.macro end_function name
.endm

.macro claim_features property, features
.endm

#else

.macro function name
  .globl \name
  .def \name; .scl 2; .type 32; .endef
\name:
.endm

.macro end_function name
.endm

#endif

  .text
  .p2align 4
