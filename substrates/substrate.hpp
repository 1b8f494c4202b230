// The contract between the runtime and a way of switching stacks.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "substrates/fp_control.hpp"

namespace xtc::substrates {

// `base` is the lowest address. Both ends are 16-byte aligned.
struct Stack {
  std::byte* base;
  std::size_t size;

  // Rounded down all the same: it costs one instruction, and a misaligned frame is hard to trace.
  std::byte* aligned_top() const {
    std::byte* top = base + size;
    return top - reinterpret_cast<std::uintptr_t>(top) % 16;
  }
};

// The first function of a context. It never returns.
using Entry = void (*)(void* argument);

// What a substrate promises beyond the callee-saved registers, which every one keeps.
struct Guarantees {
  bool fp_control;  // rounding mode, flush-to-zero and trap masks belong to the context
};

// The caller owns each context's memory: `context_size()` uninitialised bytes aligned for
// `Context`, which stay in place from `make` or `adopt_thread` to `destroy` or `release_thread`.
//
// A substrate may also offer `int return_by_jump(int)`, which gives its argument back with an
// indirect jump in place of a return instruction.
template <class S>
concept Substrate = requires(typename S::Context& from, typename S::Context& to, Stack stack,
                             Entry entry, void* argument, FpControl fp_control) {
  { S::name } -> std::convertible_to<const char*>;
  { S::guarantees } -> std::convertible_to<Guarantees>;

  // True where the system allocates each stack (Win32 fibers). `make` then reads only
  // `stack.size`, may fail, and its context must be destroyed from another one.
  { S::owns_stacks } -> std::convertible_to<bool>;

  // True if `swap` and `leave` may be given any uninitialised memory as `from`, and a context needs
  // no `destroy`.
  { S::saves_anywhere } -> std::convertible_to<bool>;

  // More than sizeof(Context) only when it is known at link time; Context is then alignas(64).
  { S::context_size() } -> std::same_as<std::size_t>;

  // Prepares a context for the calling thread to be saved into. Pairs may nest.
  S::adopt_thread(from);
  S::release_thread(from);

  // The first switch to `to` calls entry(argument) on `stack`, with `fp_control` installed if the
  // substrate guarantees that. Fails only if `owns_stacks`.
  { S::make(to, stack, entry, argument, fp_control) } -> std::same_as<bool>;
  S::destroy(to);

  // Saves the running context into `from` and resumes `to`, which is another one.
  S::swap(from, to);

  // The same for a context that will never run again, so nothing need be saved.
  S::leave(from, to);
};

}  // namespace xtc::substrates
