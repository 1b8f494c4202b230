// A user's switch in the `ucontext` shape: POSIX's signatures and the system's ucontext_t.
#pragma once

#include "substrates/foreign/foreign.hpp"
#include "substrates/ucontext/posix.hpp"

extern "C" {
int xtc_foreign_get(ucontext_t* context);
void xtc_foreign_make(ucontext_t* context, void (*entry)(), int count, ...);
int xtc_foreign_switch(ucontext_t* from, const ucontext_t* to);
}

namespace xtc::substrates {

struct ForeignUcontext : foreign::Base {
  struct alignas(64) Context {
    ucontext_t registers;
    Entry entry;
    void* argument;
  };

  static constexpr std::size_t context_size() { return sizeof(Context); }
  static void adopt_thread(Context& context) { context = {}; }

  static bool make(Context& context, Stack stack, Entry entry, void* argument,
                   FpControl fp_control) {
    context = {{}, entry, argument};
    foreign::make_under(fp_control, [&] {
      xtc_foreign_get(&context.registers);
      posix::make<xtc_foreign_make, Context, start>(context.registers, stack, context);
    });
    return true;
  }

  [[gnu::always_inline]] static void swap(Context& from, Context& to) {
    xtc_foreign_switch(&from.registers, &to.registers);
  }
  [[gnu::always_inline]] static void leave(Context& from, Context& to) { swap(from, to); }

 private:
  static void start(Context& context) { context.entry(context.argument); }
};

}  // namespace xtc::substrates
