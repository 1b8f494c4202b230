// Each target's inline switch, for inline.c. CODE saves the stack pointer, the place to resume and
// what no list may name in the words at %1, and loads them from %0, which is the first argument's
// register. It may use SCRATCH. CLOBBERS lists every other register, each through C().
#pragma once

// clang-format off
#define C4(a, b, c, d) C(a), C(b), C(c), C(d)
#define C_2_TO_9(p) C4(p##2, p##3, p##4, p##5), C4(p##6, p##7, p##8, p##9)
#define C_0_TO_7(p) C4(p##0, p##1, p##2, p##3), C4(p##4, p##5, p##6, p##7)
#define C_8_TO_15(p) C4(p##8, p##9, p##10, p##11), C4(p##12, p##13, p##14, p##15)
#define C_16_TO_23(p) C4(p##16, p##17, p##18, p##19), C4(p##20, p##21, p##22, p##23)
#define C_24_TO_31(p) C4(p##24, p##25, p##26, p##27), C4(p##28, p##29, p##30, p##31)
#define C_0_TO_15(p) C_0_TO_7(p), C_8_TO_15(p)
#define C_16_TO_31(p) C_16_TO_23(p), C_24_TO_31(p)
#define C_0_TO_31(p) C_0_TO_15(p), C_16_TO_31(p)

#if defined(__x86_64__) || defined(__i386__)
#define SCRATCH "cc"
#define X87 UNLESS(st, "st"), UNLESS(st, "st(1)"), UNLESS(st, "st(2)"), UNLESS(st, "st(3)"), \
  UNLESS(st, "st(4)"), UNLESS(st, "st(5)"), UNLESS(st, "st(6)"), UNLESS(st, "st(7)")
#endif

#if defined(__x86_64__)
#ifdef _WIN64
#define TO "rcx"
#define FROM "rdx"
#define OTHER_PAIR C(rdi), C(rsi)
#else
#define TO "rdi"
#define FROM "rsi"
#define OTHER_PAIR C(rcx), C(rdx)
#endif
#ifdef __AVX512F__
#define AVX512 , C_16_TO_31(xmm), C_0_TO_7(k)
#else
#define AVX512
#endif
#define FIRST_FRAME 40
#define CODE "movq %%rsp, (%1); movq %%rbp, 16(%1); leaq 1f(%%rip), %%rbp; movq %%rbp, 8(%1)\n" \
  "movq (%0), %%rsp; movq 16(%0), %%rbp; jmp *8(%0)\n1:"
#define CLOBBERS C(rax), C(rbx), OTHER_PAIR, C_8_TO_15(r), C_0_TO_15(xmm), X87 AVX512
#ifdef _WIN64
#define WRITE_FRAME "movq %0, 8(%%rsp)\n"
#else
#define WRITE_FRAME "pushq %0; popq %0\n"
#endif

#elif defined(__i386__)
#define TO "eax"
#define FROM "edx"
#define ENTRY_ATTRIBUTE __attribute__((regparm(1)))
#ifdef __SSE__
#define SSE , C_0_TO_7(xmm)
#else
#define SSE
#endif
#define FIRST_FRAME 20
#define CODE "movl %%esp, (%1); movl %%ebp, 8(%1); movl $1f, 4(%1)\n" \
  "movl (%0), %%esp; movl 8(%0), %%ebp; jmp *4(%0)\n1:"
#define CLOBBERS C4(ebx, ecx, esi, edi), X87 SSE
#define WRITE_FRAME "movl %0, 16(%%esp)\n"

#elif defined(__aarch64__)
#define TO "x0"
#define FROM "x1"
#define SCRATCH "x16"
#ifdef __ARM_FEATURE_SVE
#define SVE , C_0_TO_15(p), "ffr"
#else
#define SVE
#endif
#define CODE "mov x16, sp; str x16, [%1]; adr x16, 1f; stp x16, x29, [%1, 8]\n" \
  "ldr x16, [%0]; mov sp, x16; ldp x16, x29, [%0, 8]; br x16\n1: hint 36"
#define CLOBBERS C_2_TO_9(x), C4(x10, x11, x12, x13), C4(x14, x15, x17, x18), C4(x19, x20, x21, x22), \
  C4(x23, x24, x25, x26), C4(x27, x28, x30, cc), C_0_TO_31(v) SVE
#define WRITE_FRAME "str %0, [sp, 192]\n"

#elif defined(__arm__)
#define TO "r0"
#define FROM "r1"
#define SCRATCH "r2"
#ifdef __ARM_NEON
#define NEON , C_16_TO_31(d)
#else
#define NEON
#endif
#ifdef __thumb__
#define FRAME_POINTER "r7"
#define NOT_FRAME_POINTER C(r11)
#else
#define FRAME_POINTER "r11"
#define NOT_FRAME_POINTER C(r7)
#endif
#define CODE "str sp, [%1]; adr r2, 1f; str r2, [%1, #4]; str " FRAME_POINTER ", [%1, #8]\n" \
  "ldr sp, [%0]; ldr " FRAME_POINTER ", [%0, #8]; ldr r2, [%0, #4]; mov pc, r2\n.balign 4\n1:"
#define CLOBBERS C4(r3, r4, r5, r6), C4(r8, r9, r10, r12), NOT_FRAME_POINTER, C(r14), C(cc), \
  C_0_TO_15(d) NEON
#define WRITE_FRAME "str %0, [sp, #16]\n"

#elif defined(__powerpc__)
#define TO "r3"
#define FROM "r4"
#define SCRATCH "r12"
#ifdef __powerpc64__
#define PUT(r, word) "std " r ", 8 * " word "(%1)\n"
#define GET(r, word) "ld " r ", 8 * " word "(%0)\n"
#else
#define PUT(r, word) "stw " r ", 4 * " word "(%1)\n"
#define GET(r, word) "lwz " r ", 4 * " word "(%0)\n"
#endif
#ifdef __ALTIVEC__
#define ALTIVEC , C_0_TO_31(v)
#else
#define ALTIVEC
#endif
#define FIRST_FRAME 128
#define CODE "bl 2f; b 1f\n2: mflr 12\n" PUT("1", "0") PUT("12", "1") PUT("31", "2") \
  GET("1", "0") GET("12", "1") GET("31", "2") "mtlr 12; blr\n1:"
#define FLOAT(n) UNLESS(f##n, "fr" #n)
#define FLOATS(a, b, c, d, e, f, g, h) \
  FLOAT(a), FLOAT(b), FLOAT(c), FLOAT(d), FLOAT(e), FLOAT(f), FLOAT(g), FLOAT(h)
#define CLOBBERS C4(r0, r5, r6, r7), C4(r8, r9, r10, r11), C(r14), C(r15), C_16_TO_23(r), \
  C4(r24, r25, r26, r27), C4(r28, r29, r30, lr), C(ctr), "xer", C_0_TO_7(cr), \
  FLOATS(0, 1, 2, 3, 4, 5, 6, 7), FLOATS(8, 9, 10, 11, 12, 13, 14, 15), \
  FLOATS(16, 17, 18, 19, 20, 21, 22, 23), FLOATS(24, 25, 26, 27, 28, 29, 30, 31) ALTIVEC
#ifdef __powerpc64__
#define WRITE_FRAME "std %0, -176(1)\n"
#else
#define WRITE_FRAME "stw %0, 24(1)\n"
#endif

#elif defined(__riscv)
#define TO "a0"
#define FROM "a1"
#define SCRATCH "t1"
#define CODE "lla t1, 1f; sd sp, (%1); sd t1, 8(%1); sd s0, 16(%1)\n" \
  "ld sp, (%0); ld t1, 8(%0); ld s0, 16(%0); jr t1\n1:"
#define CLOBBERS C4(ra, t0, t2, t3), C4(t4, t5, t6, s1), C_2_TO_9(s), C4(s10, s11, a2, a3), \
  C4(a4, a5, a6, a7), C_0_TO_7(fa), C_0_TO_7(fs), C4(fs8, fs9, fs10, fs11), C_0_TO_7(ft), \
  C4(ft8, ft9, ft10, ft11)
#define WRITE_FRAME "sd %0, 16(sp)\n"

#elif defined(__s390x__)
#define TO "r2"
#define FROM "r3"
#define SCRATCH "r1"
#ifdef __VX__
#define VECTORS , C_16_TO_31(v)
#else
#define VECTORS
#endif
#define FIRST_FRAME 160
#define CODE "larl %%r1, 1f; stg %%r15, 0(%1); stg %%r1, 8(%1); stg %%r11, 16(%1)\n" \
  "lg %%r15, 0(%0); lg %%r1, 8(%0); lg %%r11, 16(%0); br %%r1\n1:"
#define CLOBBERS C4(r0, r4, r5, r6), C4(r7, r8, r9, r10), C4(r12, r13, r14, cc), C_0_TO_15(f) VECTORS
#define WRITE_FRAME "stg %0, 176(%%r15)\n"

#elif defined(__sparc__)
#define TO "o0"
#define FROM "o1"
#define SCRATCH "g1"
#define FIRST_FRAME (2047 + 192)
#define CODE "flushw; stx %%sp, [%1]; stx %%fp, [%1 + 16]; stx %%i7, [%1 + 24]\n" \
  "2: rd %%pc, %%g1; add %%g1, 1f - 2b, %%g1; stx %%g1, [%1 + 8]; ldx [%0 + 8], %%g1\n" \
  "ldx [%0 + 16], %%fp; ldx [%0 + 24], %%i7; jmp %%g1; ldx [%0], %%sp\n1:"
#define CLOBBERS C4(g2, g3, g4, g5), C4(o2, o3, o4, o5), C4(o7, i0, i1, i2), C4(i3, i4, i5, cc), \
  C_0_TO_7(l), C_0_TO_31(f), C4(f32, f34, f36, f38), C4(f40, f42, f44, f46), \
  C4(f48, f50, f52, f54), C4(f56, f58, f60, f62), C4(fcc0, fcc1, fcc2, fcc3)
#define WRITE_FRAME "stx %0, [%%fp + 2047 - 16]\n"

#elif defined(__mips__)
#define TO "$4"
#define FROM "$5"
#define SCRATCH "$25"
#define R(name, number) UNLESS(name, "$" #number)
#undef C
#define C(name) R(name, name)
#define CODE "bal 2f; b 1f\n2: sd $sp, ($5); sd $31, 8($5); sd $fp, 16($5); sd $gp, 24($5)\n" \
  "ld $sp, ($4); ld $25, 8($4); ld $fp, 16($4); ld $gp, 24($4); jr $25\n1:"
#define CLOBBERS R(v0, 2), R(v1, 3), R(a2, 6), R(a3, 7), R(a4, 8), R(a5, 9), R(a6, 10), R(a7, 11), \
  R(t0, 12), R(t1, 13), R(t2, 14), R(t3, 15), R(s0, 16), R(s1, 17), R(s2, 18), R(s3, 19), \
  R(s4, 20), R(s5, 21), R(s6, 22), R(s7, 23), R(t8, 24), "$31", UNLESS(lo, "hi"), \
  UNLESS(lo, "lo"), C_0_TO_31(f), C_0_TO_7(fcc)
#define WRITE_FRAME "sd $4, 16($sp)\n"

#elif defined(__loongarch__)
#define TO "a0"
#define FROM "a1"
#define SCRATCH "$t0"
#undef C
#define C(name) UNLESS(name, "$" #name)
#define CODE "la.local $t0, 1f; st.d $sp, %1, 0; st.d $t0, %1, 8; st.d $fp, %1, 16\n" \
  "ld.d $sp, %0, 0; ld.d $t0, %0, 8; ld.d $fp, %0, 16; jr $t0\n1:"
#define CLOBBERS C4(ra, a2, a3, a4), C4(a5, a6, a7, t1), C4(t2, t3, t4, t5), C4(t6, t7, t8, s8), \
  C_0_TO_7(s), C_0_TO_7(fa), C_0_TO_15(ft), C_0_TO_7(fs), C_0_TO_7(fcc)
#define WRITE_FRAME "st.d %0, $sp, 32\n"
#endif
// clang-format on

#ifndef FIRST_FRAME
#define FIRST_FRAME 0
#endif
#ifndef ENTRY_ATTRIBUTE
#define ENTRY_ATTRIBUTE
#endif
