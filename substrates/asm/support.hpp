// What the ports' C++ halves share.
#pragma once

#include <new>

#include "substrates/substrate.hpp"

// PE has no visibility; elsewhere this lets a shared library reach its assembly without the GOT.
#ifdef _WIN32
#define XTC_ASM_ROUTINE extern "C"
#else
#define XTC_ASM_ROUTINE extern "C" [[gnu::visibility("hidden")]]
#endif

// Brackets the instructions of an inline switch that run on the new stack under the old function's
// unwind rules. A profiler that interrupts there finds the end of the stack instead of garbage.
#if defined(__GCC_HAVE_DWARF2_CFI_ASM) && defined(__ELF__)
#define XTC_WITHOUT_CALLER(link, code) \
  ".cfi_remember_state\n.cfi_undefined " link "\n" code ".cfi_restore_state\n"
#else
#define XTC_WITHOUT_CALLER(link, code) code
#endif

// Where the first switch to a context lands. Not callable.
XTC_ASM_ROUTINE void xtc_asm_start();

namespace xtc::substrates::port {

using Code = void (*)();

// An uninitialised Frame that ends at the aligned top of the stack.
template <class Frame>
[[gnu::always_inline]] inline Frame* frame_at_top(Stack stack) {
  return new (stack.aligned_top() - sizeof(Frame)) Frame;
}

}  // namespace xtc::substrates::port
