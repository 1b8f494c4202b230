// Ends an assembly file. -DCLAIMS=bits sets its property note.

#ifndef FAULT_no_stack_note
  .section .note.GNU-stack, "", %progbits
#endif

#ifndef CLAIMS
#define CLAIMS 0
#endif
#ifdef __aarch64__
#define FEATURES 0xc0000000
#elif defined(__x86_64__) || defined(__i386__)
#define FEATURES 0xc0000002
#endif

#if defined(FEATURES) && !defined(FAULT_no_property_note)
  .section .note.gnu.property, "a", %note
  .balign __SIZEOF_POINTER__
  .long 4, 2f - 1f, 5
  .asciz "GNU"
1:
  .long 0xb0008000, 4, 0  // a property to step over: GNU_PROPERTY_1_NEEDED
  .balign __SIZEOF_POINTER__
  .long FEATURES, 4, CLAIMS
  .balign __SIZEOF_POINTER__
2:
#endif
