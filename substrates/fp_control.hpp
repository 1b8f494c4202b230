// FpControl: the rounding mode, flush-to-zero setting and trap masks, as one trivially copyable
// value with `static FpControl current()` and `void install() const`. Whether the sticky exception
// flags travel with it is left to each architecture.
#pragma once

// Where it is all in one register: an operand's constraint, and the instructions that read and
// write the register.
#if defined(__aarch64__)
#define XTC_FP_REGISTER(use) use("r", "mrs %0, fpcr", "msr fpcr, %0")
#elif defined(__ARM_PCS_VFP)
#define XTC_FP_REGISTER(use) use("r", "vmrs %0, fpscr", "vmsr fpscr, %0")
#elif defined(__loongarch_double_float)
#define XTC_FP_REGISTER(use) use("r", "movfcsr2gr %0, $fcsr0", "movgr2fcsr $fcsr0, %0")
#elif defined(__mips_hard_float)
#define XTC_FP_REGISTER(use) use("r", "cfc1 %0, $31", "ctc1 %0, $31")
#elif defined(__powerpc__) && defined(__BIG_ENDIAN__) && !defined(__NO_FPRS__)
#define XTC_FP_REGISTER(use) use("d", "mffs %0", "mtfsf 0xff, %0")
#elif defined(__powerpc64__) && defined(_ARCH_PWR8)
#define XTC_FP_REGISTER(use) use("d", "mffs %0", "mtfsf 0xff, %0, 1, 0")
#elif defined(__riscv_flen)
#define XTC_FP_REGISTER(use) use("r", "frcsr %0", "fscsr %0")
#elif defined(__s390x__)
#define XTC_FP_REGISTER(use) use("d", "efpc %0", "sfpc %0")
#elif defined(__sparc__) && defined(__arch64__)
#define XTC_FP_REGISTER(use) use("m", "stx %%fsr, %0", "ldx %0, %%fsr")
#endif

#if defined(__x86_64__) || defined(__i386__)
#include "substrates/fp_control/x86.hpp"
#elif defined(XTC_FP_REGISTER)
#include "substrates/fp_control/one_register.hpp"
#else
#include "substrates/fp_control/portable.hpp"
#endif
