// SME's matrix register ZA is saved lazily: its user describes a buffer in TPIDR2_EL0 before a
// call, and afterwards trusts ZA unless that register is null. A switch must therefore do the save,
// as longjmp must (AAPCS64, "Complying with the lazy saving scheme").
//
// The instructions are given as numbers, for assemblers that predate SME.
#pragma once

#include <cstddef>
#include <cstdint>

#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#elif defined(__aarch64__) && defined(__APPLE__)
#include <sys/sysctl.h>
#endif

namespace xtc::substrates::za {

#if defined(__aarch64__) && (defined(__linux__) || defined(__APPLE__))

inline bool detect_sme() noexcept {
#ifdef __linux__
  constexpr unsigned long hwcap2_sme = 1UL << 23;
  return (getauxval(AT_HWCAP2) & hwcap2_sme) != 0;
#else
  int has = 0;
  std::size_t size = sizeof has;
  return sysctlbyname("hw.optional.arm.FEAT_SME", &has, &size, nullptr, 0) == 0 && has != 0;
#endif
}

[[gnu::visibility("hidden")]] inline const bool has_sme = detect_sme();

struct LazySave {
  std::byte* buffer;
  std::uint16_t rows;
};

// Makes no call, so that the function round a switch needs no frame for it.
[[gnu::always_inline]] inline void commit_lazy_save() noexcept {
  if (!has_sme) return;
  const LazySave* pending;
  asm volatile("mrs %0, s3_3_c13_c0_5" : "=r"(pending));  // TPIDR2_EL0
  if (pending == nullptr) [[likely]] {
    return;
  }
  std::byte* next = pending->buffer;
  for (std::uint64_t i = 0; next != nullptr && i < pending->rows; ++i) {
    register std::uint64_t row asm("x12") = i;
    register std::byte* place asm("x13") = next;
    asm volatile(
        ".inst 0xe12001a0\n\t"  // str za[w12, 0], [x13]
        ".inst 0x042d582d"      // addsvl x13, x13, 1
        : "+r"(place)
        : "r"(row)
        : "memory");
    next = place;
  }
  asm volatile(
      "msr s3_3_c13_c0_5, xzr\n\t"
      ".inst 0xd503447f"  // smstop za
      :
      :
      : "memory");
}

#else

[[gnu::always_inline]] inline void commit_lazy_save() noexcept {}

#endif

}  // namespace xtc::substrates::za
