// System V x86-64. A context is one saved stack pointer. From there upward:
//
//     0  MXCSR    4  x87 control word    8  r15 r14 r13 r12 rbx rbp    56  return address

        .text

// void xtc_context_switch(void *from, void *to)
        .globl  xtc_context_switch
        .type   xtc_context_switch, %function
xtc_context_switch:
        endbr64
        pushq   %rbp
        pushq   %rbx
        pushq   %r12
        pushq   %r13
        pushq   %r14
        pushq   %r15
        subq    $8, %rsp
        stmxcsr (%rsp)
        fnstcw  4(%rsp)

        movq    %rsp, (%rdi)
        movq    (%rsi), %rsp

        ldmxcsr (%rsp)
        fldcw   4(%rsp)
        addq    $8, %rsp
        popq    %r15
        popq    %r14
#ifdef POP_OUT_OF_ORDER
        popq    %r12
        popq    %r13
#else
        popq    %r13
        popq    %r12
#endif
        popq    %rbx
        popq    %rbp
        ret

// void xtc_context_make(void *ctx, void *stack_base, size_t size, void (*entry)(void *), void *arg)
        .globl  xtc_context_make
        .type   xtc_context_make, %function
xtc_context_make:
        endbr64
        leaq    -64(%rsi,%rdx), %rax
        andq    $-16, %rax
        movl    $0x1f80, (%rax)
        movl    $0x037f, 4(%rax)
        movq    %r8, 8(%rax)            // r15
        movq    %rcx, 40(%rax)          // rbx
        movq    $0, 48(%rax)            // rbp: the frame chain ends here
        leaq    start(%rip), %rcx
        movq    %rcx, 56(%rax)
        movq    %rax, (%rdi)
        ret

start:
        .cfi_startproc
        .cfi_undefined rip              // and so does a backtrace
        movq    %r15, %rdi
        call    *%rbx
        ud2
        .cfi_endproc

        .section .note.GNU-stack, "", %progbits

// Fit for indirect branch tracking, but not for a shadow stack, which it would have to switch too.
        .section .note.gnu.property, "a", %note
        .balign 8
        .long   4, 16, 5                // sizes of the name and the rest; NT_GNU_PROPERTY_TYPE_0
        .asciz  "GNU"
        .long   0xc0000002, 4, 1, 0     // GNU_PROPERTY_X86_FEATURE_1_AND: IBT
