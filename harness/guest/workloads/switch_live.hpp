// One live value for each callee-saved register of the target, for switch/live.
#pragma once

#include <cstddef>
#include <cstdint>

namespace xtc::guest {

struct CalleeSaved {
  std::size_t integers;
  std::size_t floats = 0;
  std::size_t vectors = 0;
};

#if defined(_WIN64)
inline constexpr CalleeSaved callee_saved{.integers = 8, .vectors = 10};
#define XTC_VECTOR_REGISTER "+x"
#elif defined(__x86_64__)
inline constexpr CalleeSaved callee_saved{.integers = 6};
#elif defined(__aarch64__)
inline constexpr CalleeSaved callee_saved{.integers = 10, .floats = 8};
#define XTC_FLOAT_REGISTER "+w"
#elif defined(__ARM_PCS_VFP)
inline constexpr CalleeSaved callee_saved{.integers = 8, .floats = 8};
#define XTC_FLOAT_REGISTER "+w"
#elif defined(__loongarch_double_float) || (defined(__mips64) && defined(__mips_hard_float))
inline constexpr CalleeSaved callee_saved{.integers = 10, .floats = 8};
#define XTC_FLOAT_REGISTER "+f"
#elif defined(__powerpc__) && !defined(__ALTIVEC__) && !defined(__NO_FPRS__)
inline constexpr CalleeSaved callee_saved{.integers = 18, .floats = 18};
#define XTC_FLOAT_REGISTER "+d"
#elif defined(__powerpc__) && defined(__ALTIVEC__)
inline constexpr CalleeSaved callee_saved{.integers = 18, .floats = 18, .vectors = 12};
#define XTC_FLOAT_REGISTER "+d"
#define XTC_VECTOR_REGISTER "+v"
#elif defined(__riscv_float_abi_double)
inline constexpr CalleeSaved callee_saved{.integers = 12, .floats = 12};
#define XTC_FLOAT_REGISTER "+f"
#elif defined(__s390x__)
inline constexpr CalleeSaved callee_saved{.integers = 8, .floats = 8};
#define XTC_FLOAT_REGISTER "+f"
#elif defined(__sparc__)
inline constexpr CalleeSaved callee_saved{.integers = 14};
#else
inline constexpr CalleeSaved callee_saved{.integers = 4};
#endif

using LiveVector [[gnu::vector_size(16)]] = std::uint32_t;

// Each makes the compiler hold `value` in a register here and assume that it changed. None emits
// an instruction.
[[gnu::always_inline]] inline void pin(std::uintptr_t& value) { asm volatile("" : "+r"(value)); }
#ifdef XTC_FLOAT_REGISTER
[[gnu::always_inline]] inline void pin(double& value) {
  asm volatile("" : XTC_FLOAT_REGISTER(value));
}
#endif
#ifdef XTC_VECTOR_REGISTER
[[gnu::always_inline]] inline void pin(LiveVector& value) {
  asm volatile("" : XTC_VECTOR_REGISTER(value));
}
#endif

// `count` values of type T. A member each, because compilers keep a large array in memory.
template <class T, std::size_t count>
struct LiveBank {
  T value;
  LiveBank<T, count - 1> rest;

  [[gnu::always_inline]] explicit LiveBank(std::uint32_t seed)
      : value{T{} + seed}, rest(seed + 1) {}

  [[gnu::always_inline]] void use() {
    pin(value);
    rest.use();
  }

  [[gnu::always_inline]] bool holds(std::uint32_t seed) const {
    if constexpr (sizeof(T) == sizeof(LiveVector)) {
      return value[0] == seed && value[3] == seed && rest.holds(seed + 1);
    } else {
      return value == seed && rest.holds(seed + 1);
    }
  }
};

template <class T>
struct LiveBank<T, 0> {
  explicit LiveBank(std::uint32_t) {}
  void use() {}
  bool holds(std::uint32_t) const { return true; }
};

// Runs step() until it returns false, using every value in between. False if one was lost.
template <class Step>
[[gnu::always_inline]] inline bool with_live_registers(std::uint32_t seed, Step step) {
  LiveBank<std::uintptr_t, callee_saved.integers> integers(seed);
  LiveBank<double, callee_saved.floats> floats(seed);
  LiveBank<LiveVector, callee_saved.vectors> vectors(seed);
  do {
    integers.use();
    floats.use();
    vectors.use();
  } while (step());
  return integers.holds(seed) && floats.holds(seed) && vectors.holds(seed);
}

}  // namespace xtc::guest
