// FpControl: the rounding mode, flush-to-zero setting and trap masks, as one trivially copyable
// value with `static FpControl current()` and `void install() const`. Whether the sticky exception
// flags travel with it is left to each architecture.
#pragma once

#if defined(__x86_64__) || defined(__i386__)
#include "substrates/fp_control/x86.hpp"
#elif defined(__aarch64__) || defined(__ARM_PCS_VFP) || defined(__s390x__) ||   \
    defined(__riscv_flen) || (defined(__powerpc64__) && defined(_ARCH_PWR8)) || \
    (defined(__sparc__) && defined(__arch64__))
#include "substrates/fp_control/one_register.hpp"
#else
#include "substrates/fp_control/portable.hpp"
#endif
