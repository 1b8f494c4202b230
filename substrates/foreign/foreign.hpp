// What the adapters for a user's switch share. The harness links the user's routines under the
// names xtc_foreign_*. An adapter must neither repair a fault of theirs nor add one.
#pragma once

#include <cstdint>

#include "substrates/substrate.hpp"

namespace xtc::substrates::foreign {

struct Base {
  static constexpr const char* name = "custom";
  // What the ABI asks of any switch. The checks find out whether this one delivers it.
  static constexpr Guarantees guarantees{.fp_control = true};
  static constexpr bool owns_stacks = false;
  static constexpr bool saves_anywhere = false;

  static void release_thread(auto&) {}
  static void destroy(auto&) {}
};

// A user's `make` takes no floating-point control, but may capture the caller's. Installing it
// only for that call leaves a switch that forgets it as faulty as it was.
template <class Make>
void make_under(FpControl fp_control, Make make) {
  const FpControl callers = FpControl::current();
  fp_control.install();
  make();
  callers.install();
}

// Wine, unlike Windows, chains exception handlers from the TEB, and a switch that is right on
// Windows may ignore the chain. Each context therefore takes its own along, and a new context
// finds an empty one.
template <class Switch>
[[gnu::always_inline]] inline void switch_with_own_handlers(Switch user_switch) {
#ifdef _WIN64
  std::uintptr_t handlers;
  asm volatile("movq %%gs:0, %0\n\tmovq $-1, %%gs:0" : "=r"(handlers) : : "memory");
  user_switch();
  asm volatile("movq %0, %%gs:0" : : "r"(handlers) : "memory");
#else
  user_switch();
#endif
}

}  // namespace xtc::substrates::foreign
