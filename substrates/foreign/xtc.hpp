// A user's switch in the `xtc` shape.
#pragma once

#include <cstring>

#include "substrates/foreign/foreign.hpp"

extern "C" {
extern const std::size_t xtc_foreign_size;
void xtc_foreign_make(void* context, void* stack_base, std::size_t size, void (*entry)(void*),
                      void* argument);
void xtc_foreign_switch(void* from, void* to);
[[gnu::weak]] void xtc_foreign_destroy(void* context);
}

namespace xtc::substrates {

struct ForeignXtc : foreign::Base {
  // The first of context_size() bytes, all of them the user's.
  struct alignas(64) Context {
    std::byte first[64];
  };

  static std::size_t context_size() {
    const std::size_t lines = (xtc_foreign_size + sizeof(Context) - 1) / sizeof(Context);
    return (lines == 0 ? 1 : lines) * sizeof(Context);
  }

  static void adopt_thread(Context& context) { clear(context); }

  static bool make(Context& context, Stack stack, Entry entry, void* argument,
                   FpControl fp_control) {
    clear(context);
    foreign::make_under(
        fp_control, [&] { xtc_foreign_make(&context, stack.base, stack.size, entry, argument); });
    return true;
  }

  static bool has_destroy() { return xtc_foreign_destroy != nullptr; }
  static void destroy(Context& context) {
    if (has_destroy()) xtc_foreign_destroy(&context);
  }

  [[gnu::always_inline]] static void swap(Context& from, Context& to) {
    foreign::switch_with_own_handlers([&] { xtc_foreign_switch(&from, &to); });
  }
  [[gnu::always_inline]] static void leave(Context& from, Context& to) { swap(from, to); }

 private:
  static void clear(Context& context) {
    void* bytes = &context;
    asm("" : "+r"(bytes));  // or _FORTIFY_SOURCE may hold the length against sizeof(Context)
    std::memset(bytes, 0, context_size());
  }
};

}  // namespace xtc::substrates
