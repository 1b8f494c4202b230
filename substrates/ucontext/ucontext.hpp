// `ucontext`: the C library's switch, and the fallback where there is no port. It is slow because
// it also swaps the signal mask, with a system call.
#pragma once

#include <ucontext.h>

#include "substrates/substrate.hpp"
#include "substrates/za.hpp"

namespace xtc::substrates {

struct Ucontext {
  struct Context {
    ucontext_t registers;
    Entry entry;
    void* argument;
    FpControl initial_fp_control;
  };

  static constexpr const char* name = "ucontext";
  static constexpr Guarantees guarantees{.fp_control = true};
  static constexpr bool owns_stacks = false;
  static constexpr bool saves_anywhere = false;

  static constexpr std::size_t context_size() { return sizeof(Context); }
  static void adopt_thread(Context&);
  static void release_thread(Context&) {}

  static bool make(Context& context, Stack stack, Entry entry, void* argument,
                   FpControl fp_control);
  static void destroy(Context&) {}

  // glibc's swapcontext lets the rounding mode leak on i686 and sparc64.
  [[gnu::always_inline]] static void swap(Context& from, Context& to) {
    const FpControl mine = FpControl::current();
    za::commit_lazy_save();
    swapcontext(&from.registers, &to.registers);
    mine.install();
  }
  [[gnu::always_inline]] static void leave(Context&, Context& to) {
    za::commit_lazy_save();
    setcontext(&to.registers);
  }
};

}  // namespace xtc::substrates
