// AAPCS64. A context is one saved stack pointer. From there upward:
//
//     0  x19-x28    80  x29 x30    96  d8-d15    160  FPCR

        .text

// void xtc_context_switch(void *from, void *to)
        .globl  xtc_context_switch
        .type   xtc_context_switch, %function
xtc_context_switch:
        bti     c
        stp     x19, x20, [sp, -176]!
        stp     x21, x22, [sp, 16]
        stp     x23, x24, [sp, 32]
        stp     x25, x26, [sp, 48]
        stp     x27, x28, [sp, 64]
        stp     x29, x30, [sp, 80]
#ifndef FORGET_FLOATS
        stp     d8, d9, [sp, 96]
        stp     d10, d11, [sp, 112]
        stp     d12, d13, [sp, 128]
        stp     d14, d15, [sp, 144]
#endif
        mrs     x9, fpcr
        str     x9, [sp, 160]

        mov     x9, sp
        str     x9, [x0]
        ldr     x9, [x1]
        mov     sp, x9

        ldr     x9, [sp, 160]
        msr     fpcr, x9
#ifndef FORGET_FLOATS
        ldp     d14, d15, [sp, 144]
        ldp     d12, d13, [sp, 128]
        ldp     d10, d11, [sp, 112]
        ldp     d8, d9, [sp, 96]
#endif
        ldp     x29, x30, [sp, 80]
        ldp     x27, x28, [sp, 64]
        ldp     x25, x26, [sp, 48]
        ldp     x23, x24, [sp, 32]
        ldp     x21, x22, [sp, 16]
        ldp     x19, x20, [sp], 176
        ret

// void xtc_context_make(void *ctx, void *stack_base, size_t size, void (*entry)(void *), void *arg)
        .globl  xtc_context_make
        .type   xtc_context_make, %function
xtc_context_make:
        bti     c
        add     x9, x1, x2
        and     x9, x9, -16
        stp     x3, x4, [x9, -176]!     // x19 and x20
        adr     x10, start
        stp     xzr, x10, [x9, 80]      // x29: the frame chain ends here
        str     xzr, [x9, 160]
        str     x9, [x0]
        ret

start:
        .cfi_startproc
        .cfi_undefined x30              // and so does a backtrace
        mov     x0, x20
        blr     x19
        udf     0
        .cfi_endproc

        .section .note.GNU-stack, "", %progbits

// Fit for branch target identification. It signs no return address, and switches no shadow stack.
        .section .note.gnu.property, "a", %note
        .balign 8
        .long   4, 16, 5                // sizes of the name and the rest; NT_GNU_PROPERTY_TYPE_0
        .asciz  "GNU"
        .long   0xc0000000, 4, 1, 0     // GNU_PROPERTY_AARCH64_FEATURE_1_AND: BTI
