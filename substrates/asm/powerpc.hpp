// The frame of the switch in powerpc.inc, which the two big-endian POWER ports share.
#pragma once

#include <sys/auxv.h>

#include "substrates/asm/called.hpp"

namespace xtc::substrates::port {

struct alignas(16) SwitchFrame {
  std::byte linkage[32];
  std::uint32_t has_vectors;
  std::uint32_t vrsave;
  std::byte condition_vectors_and_floats[344];
  Entry entry;     // r14
  void* argument;  // r15
  void* r16_to_r31[16];

  void prepare(Entry first_function, void* its_argument) {
    constexpr unsigned long hwcap_altivec = 0x10000000;
    has_vectors = getauxval(AT_HWCAP) & hwcap_altivec;
    vrsave = ~std::uint32_t{0};  // every vector may be in use, as Linux has it for a thread
    entry = first_function;
    argument = its_argument;
  }
};
static_assert(offsetof(SwitchFrame, entry) == 384);

}  // namespace xtc::substrates::port
