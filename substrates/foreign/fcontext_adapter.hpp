// Routines with Boost.Context's signatures as a substrate. There a suspended context is a handle
// that only the resumed side learns, so that side files it in the sender's Context.
#pragma once

#include "substrates/foreign/foreign.hpp"

namespace xtc::substrates {

template <class Transfer, auto make_routine, auto jump_routine>
struct FcontextAdapter : foreign::Base {
  struct Context {
    void* handle;
    Context* resumed;  // by the last switch away: how a new context finds its own entry
    Entry entry;
    void* argument;
  };

  static constexpr std::size_t context_size() { return sizeof(Context); }
  static void adopt_thread(Context& context) { context = {}; }

  static bool make(Context& context, Stack stack, Entry entry, void* argument,
                   FpControl fp_control) {
    context = {nullptr, nullptr, entry, argument};
    foreign::make_under(fp_control, [&] {
      context.handle = make_routine(stack.base + stack.size, stack.size, start);
    });
    return true;
  }

  [[gnu::always_inline]] static void swap(Context& from, Context& to) {
    from.resumed = &to;
    foreign::switch_with_own_handlers([&] { file_sender(jump_routine(to.handle, &from)); });
  }
  [[gnu::always_inline]] static void leave(Context& from, Context& to) { swap(from, to); }

 private:
  [[gnu::always_inline]] static Context& file_sender(Transfer transfer) {
    auto& sender = *static_cast<Context*>(transfer.data);
    sender.handle = transfer.fctx;
    return sender;
  }

  static void start(Transfer transfer) {
    const Context& self = *file_sender(transfer).resumed;
    self.entry(self.argument);
  }
};

}  // namespace xtc::substrates
