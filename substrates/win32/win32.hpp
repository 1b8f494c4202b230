// `win32`: the system's fibers, which allocate their own stacks.
#pragma once

#include "substrates/substrate.hpp"

namespace xtc::substrates {

struct Win32 {
  struct Context {
    void* fiber;
    Entry entry;
    void* argument;
    FpControl initial_fp_control;
  };

  static constexpr const char* name = "win32";
  static constexpr Guarantees guarantees{.fp_control = true};
  static constexpr bool owns_stacks = true;
  static constexpr bool saves_anywhere = false;

  static constexpr std::size_t context_size() { return sizeof(Context); }
  static void adopt_thread(Context& context);
  static void release_thread(Context& context);

  static bool make(Context& context, Stack stack, Entry entry, void* argument,
                   FpControl fp_control);
  static void destroy(Context& context);

  static void swap(Context& from, Context& to);
  static void leave(Context& from, Context& to);
};

}  // namespace xtc::substrates
