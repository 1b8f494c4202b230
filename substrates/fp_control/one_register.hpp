// Architectures that keep all floating-point control in one register, which fp_control.hpp names.
// The assembly ports read and write `bits` in the same form.
#pragma once

#include <cstdint>

#ifdef __s390x__  // whose instruction writes only the low half
#define XTC_FP_READ(constraint, read, write) \
  read:                                      \
  "+" constraint(now.bits)
#else
#define XTC_FP_READ(constraint, read, write) \
  read:                                      \
  "=" constraint(now.bits)
#endif
#define XTC_FP_WRITE(constraint, read, write) \
  write: : constraint(bits)

namespace xtc::substrates {

struct FpControl {
#ifdef __powerpc__  // where it passes through a floating-point register
  std::uint64_t bits;
#else
  std::uintptr_t bits;
#endif

  [[gnu::always_inline]] static FpControl current() {
    FpControl now{};
    asm volatile(XTC_FP_REGISTER(XTC_FP_READ));
    return now;
  }

  [[gnu::always_inline]] void install() const { asm volatile(XTC_FP_REGISTER(XTC_FP_WRITE)); }
};

}  // namespace xtc::substrates

#undef XTC_FP_READ
#undef XTC_FP_WRITE
