// A fiber's stack and context on the selected substrate: where they lie, and how they come and go.
// Only switching.cpp includes this, since it is compiled per substrate.
#pragma once

#include <cstddef>
#include <new>

#include "core/scheduler/loop.hpp"
#include "substrates/selected.hpp"

namespace xtc::core {

using Substrate = substrates::Selected;
using Context = Substrate::Context;

// What stands in for a stack of our own where the substrate owns the stacks.
struct SystemFiber {
  Context context;  // first, so that the task's pointer to it leads here
  Stack stack;
};

inline Context& context_of(const Task& fiber) { return *reinterpret_cast<Context*>(fiber.context); }
inline Context& thread_context(const Loop& loop) {
  return *static_cast<Context*>(loop.thread.context);
}

// Takes aligned room off the top of a stack.
inline void* carve(substrates::Stack& stack, std::size_t bytes) {
  stack.size = (stack.size - bytes) & ~std::size_t{63};
  return stack.base + stack.size;
}

// Under a sanitizer, the very top of each stack describes it.
inline sanitizers::StackInfo& stack_info_of(const Task& fiber) {
  substrates::Stack stack{fiber.stack->base, fiber.stack->size};
  return *static_cast<sanitizers::StackInfo*>(carve(stack, sizeof(sanitizers::StackInfo)));
}

// Where every context starts; in switching.cpp.
[[noreturn]] void fiber_main(void* task);

[[gnu::noinline]] inline Stack& take_shared(StackPool& pool) {
  const SharedStorage locked;
  return pool.take();
}

// A new fiber becomes a started one.
[[gnu::always_inline]] inline void move_in(Task& fiber, Stack& stack) {
  stack.user = &fiber;
  stack.function = fiber.fiber_function;
  fiber.stack = &stack;
  fiber.form = Form::started_fiber;
}

[[gnu::always_inline]] inline void start(Loop& loop, Task& fiber, bool sanitized) {
  ++loop.counts.started_fibers;
  if constexpr (Substrate::owns_stacks) {
    return move_in(fiber, reinterpret_cast<SystemFiber*>(fiber.context)->stack);
  }
  StackPool& pool = *fiber.reservation;
  move_in(fiber, fiber.from_shared_storage ? take_shared(pool) : pool.take());
  substrates::Stack room{fiber.stack->base, fiber.stack->size};
  if (sanitized) {
    new (carve(room, sizeof(sanitizers::StackInfo)))
        sanitizers::StackInfo{room.base, fiber.stack->size, sanitizers::create_fiber()};
  }
  fiber.context = reinterpret_cast<std::uintptr_t>(carve(room, Substrate::context_size()));
  Substrate::make(context_of(fiber), room, fiber_main, &fiber, loop.thread.fp_control);
}

// Where the substrate allows, the context lies beside the registers that it is saved with. That is
// one cache line less than at the top of the stack.
[[gnu::always_inline]] inline void swap_out(Task& self, Context& to) {
  if constexpr (Substrate::saves_anywhere) {
    Context here;
    // A fiber mostly waits where it did before, and its task's cache line then stays clean.
    const auto address = reinterpret_cast<std::uintptr_t>(&here);
    if (self.context != address) [[unlikely]] {
      self.context = address;
    }
    Substrate::swap(here, to);
  } else {
    Substrate::swap(context_of(self), to);
  }
}

// The same for a fiber that has ended. `self` may be null if the substrate saves anywhere.
[[noreturn, gnu::always_inline]] inline void leave_for([[maybe_unused]] Task* self, Context& to) {
  if constexpr (Substrate::saves_anywhere) {
    Context unused;
    Substrate::leave(unused, to);
  } else {
    Substrate::leave(context_of(*self), to);
  }
  __builtin_unreachable();
}

// From another stack.
inline void dismantle(Loop& loop, Task& fiber) {
  Substrate::destroy(context_of(fiber));
  if constexpr (Substrate::owns_stacks) {
    delete reinterpret_cast<SystemFiber*>(fiber.context);
  } else {
    if (loop.thread.sanitized)
      sanitizers::destroy_fiber(sanitizers::StackInfo(stack_info_of(fiber)));
    if (fiber.from_shared_storage) {
      SharedStorage().give_back(*fiber.stack);
    } else {
      fiber.stack->pool().give_back(*fiber.stack);
    }
  }
  --loop.counts.started_fibers;
}

}  // namespace xtc::core
