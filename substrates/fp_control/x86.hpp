// x86 has two floating-point units, each with its own control register.
#pragma once

#include <cstdint>

namespace xtc::substrates {

struct FpControl {
  std::uint32_t mxcsr;
  std::uint16_t x87;

  [[gnu::always_inline]] static FpControl current() {
    FpControl now{};
    now.save();
    return now;
  }

  // Both units store only to memory, so a switch has them write straight into its context.
  [[gnu::always_inline]] void save() {
    if (has_sse()) asm volatile("stmxcsr %0" : "=m"(mxcsr));
    asm volatile("fnstcw %0" : "=m"(x87));
  }

  // Installs this in place of `installed`, which is what the registers hold now.
  [[gnu::always_inline]] void replace(const FpControl& installed) const {
    load_mxcsr();
    if (x87 != installed.x87) [[unlikely]] {
      load_x87();
    }
  }

  // The same when that is not known. It avoids stmxcsr, the slowest instruction here.
  [[gnu::always_inline]] void install() const {
    std::uint16_t installed;
    asm volatile("fnstcw %0" : "=m"(installed));
    load_mxcsr();
    if (x87 != installed) [[unlikely]] {
      load_x87();
    }
  }

 private:
  [[gnu::always_inline]] void load_mxcsr() const {
    if (has_sse()) asm volatile("ldmxcsr %0" : : "m"(mxcsr));
  }

  // The x87 traps as soon as a raised flag is unmasked, so another context's flags must go first.
  [[gnu::always_inline]] void load_x87() const { asm volatile("fnclex\n\tfldcw %0" : : "m"(x87)); }

  [[gnu::always_inline]] static bool has_sse() {
#ifdef __SSE__
    return true;
#else
    return __builtin_cpu_supports("sse") != 0;
#endif
  }
};

}  // namespace xtc::substrates
