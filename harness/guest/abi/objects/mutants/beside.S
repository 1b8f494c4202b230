// An assembly file beside a switch, for any ELF target. Nothing in it runs.

  .data
  .balign 8
variable:
  .dc.a variable  // the loader may write here

  .text
  .balign 8
#if defined(FAULT_address_in_text) || (defined(VARIANT_asks_for_pic) && !defined(__PIC__))
  .dc.a variable
#elif defined(FAULT_address_in_rodata)
  .section .rodata
  .balign 8
  .dc.a variable

#elif defined(FAULT_address_in_instruction)
#if defined(__x86_64__) || defined(__i386__)
  movl $variable, %eax
#elif defined(__aarch64__)
  movk x0, #:abs_g0_nc:variable
#elif defined(__arm__)
  movw r0, #:lower16:variable
#elif defined(__powerpc__)
  addi 3, 3, variable@l
#elif defined(__riscv)
  lui a0, %hi(variable)
#elif defined(__mips__)
  lui $2, %hi(variable)
#elif defined(__loongarch__)
  lu12i.w $a0, %abs_hi20(variable)
#endif

#elif defined(FAULT_call_without_plt)
#if defined(__i386__)
  call abort
#elif defined(__s390x__)
  brasl %r14, abort
#elif defined(__powerpc__)
  bl abort
#endif
#endif

#include "notes.inc"
