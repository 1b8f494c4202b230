// Architectures that keep all floating-point control in one register. The assembly ports read and
// write `bits` in the same form.
#pragma once

#include <cstdint>

namespace xtc::substrates {

struct FpControl {
  std::uintptr_t bits;

  [[gnu::always_inline]] static FpControl current() {
    FpControl now{};
#if defined(__aarch64__)
    asm volatile("mrs %0, fpcr" : "=r"(now.bits));
#elif defined(__arm__)
    asm volatile("vmrs %0, fpscr" : "=r"(now.bits));
#elif defined(__powerpc64__)
    asm volatile("mffs %0" : "=d"(now.bits));
#elif defined(__riscv)
    asm volatile("frcsr %0" : "=r"(now.bits));
#elif defined(__s390x__)
    asm volatile("efpc %0" : "+d"(now.bits));  // writes the low half only
#else
    asm volatile("stx %%fsr, %0" : "=m"(now.bits));
#endif
    return now;
  }

  [[gnu::always_inline]] void install() const {
#if defined(__aarch64__)
    asm volatile("msr fpcr, %0" : : "r"(bits));
#elif defined(__arm__)
    asm volatile("vmsr fpscr, %0" : : "r"(bits));
#elif defined(__powerpc64__)
    asm volatile("mtfsf 0xff, %0, 1, 0" : : "d"(bits));
#elif defined(__riscv)
    asm volatile("fscsr %0" : : "r"(bits));
#elif defined(__s390x__)
    asm volatile("sfpc %0" : : "d"(bits));
#else
    asm volatile("ldx %0, %%fsr" : : "m"(bits));
#endif
  }
};

}  // namespace xtc::substrates
