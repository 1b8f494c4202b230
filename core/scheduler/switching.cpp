// Starting, switching and ending fibers on the selected substrate.
//
// The common switch goes straight from one fiber to the next, inline, and carries only errno.
// Anything unusual (an exception in flight, a sanitizer, a step task, work for the loop) takes a
// second path through the loop's own stack, and so costs the first nothing.
#include "core/scheduler/switching.hpp"

#include <memory>
#include <new>
#include <utility>

#include "core/scheduler/cancel.hpp"
#include "core/scheduler/lifecycle.hpp"
#include "substrates/selected.hpp"

namespace xtc::core {
namespace {

using Substrate = substrates::Selected;
using Context = Substrate::Context;

// What stands in for a stack of our own where the substrate owns the stacks.
struct SystemFiber {
  Context context;  // first, so that the task's pointer to it leads here
  Stack stack;
};

Context& context_of(const Task& fiber) { return *static_cast<Context*>(fiber.context); }
Context& thread_context(const Loop& loop) { return *static_cast<Context*>(loop.host.context); }

// Takes aligned room off the top of a stack.
void* carve(substrates::Stack& stack, std::size_t bytes) {
  stack.size = (stack.size - bytes) & ~std::size_t{63};
  return stack.base + stack.size;
}

// Under a sanitizer, the very top of each stack describes it.
sanitizers::Place& place_of(const Task& fiber) {
  substrates::Stack stack{fiber.stack->base, fiber.stack->size};
  return *static_cast<sanitizers::Place*>(carve(stack, sizeof(sanitizers::Place)));
}

template <class S>
[[gnu::always_inline]] inline int return_by_jump(int status) {
  if constexpr (requires { S::return_by_jump(status); }) return S::return_by_jump(status);
  return status;
}

[[noreturn]] void fiber_main(void* task);

[[gnu::noinline]] Stack& take_from_depot(StackPool& pool) {
  const Depot locked;
  return pool.take();
}

// A new fiber becomes a started one.
[[gnu::always_inline]] inline void move_in(Task& fiber, Stack& stack) {
  stack.user = &fiber;
  stack.function = fiber.fiber_function;
  fiber.stack = &stack;
  fiber.form = Task::Form::started_fiber;
}

[[gnu::always_inline]] inline void start(Loop& loop, Task& fiber, bool sanitized) {
  ++loop.started_fibers;
  if constexpr (Substrate::owns_stacks) {
    return move_in(fiber, static_cast<SystemFiber*>(fiber.context)->stack);
  }
  StackPool& pool = *fiber.reservation;
  move_in(fiber, fiber.from_depot ? take_from_depot(pool) : pool.take());
  substrates::Stack room{fiber.stack->base, fiber.stack->size};
  if (sanitized) {
    new (carve(room, sizeof(sanitizers::Place)))
        sanitizers::Place{room.base, fiber.stack->size, sanitizers::create_fiber()};
  }
  fiber.context = carve(room, Substrate::context_size());
  Substrate::make(context_of(fiber), room, fiber_main, &fiber, loop.host.fp_control);
}

// Once the fibers outgrow the first-level cache, each switch would wait for its task, and then for
// its stack. Whatever `context` holds is harmless to prefetch.
[[gnu::always_inline]] inline void prefetch_behind(const Task& next, const RunQueue& ready) {
  constexpr std::size_t fibers_that_stay_cached = 64;
  constexpr std::size_t saved_bytes = 96;
  if (ready.size() <= fibers_that_stay_cached) [[likely]] {
    return;
  }
  const Task& later = *next.next_ready->next_ready;
  __builtin_prefetch(later.next_ready);
  __builtin_prefetch(later.context);
  __builtin_prefetch(static_cast<const std::byte*>(later.context) + saved_bytes - 1);
}

// Once a turn is over: the task that may have the thread without a visit to the loop, or null.
[[gnu::always_inline]] inline Task* next_in_line(Loop& loop) {
  if (loop.ready.empty() || !loop.may_switch()) [[unlikely]] {
    return nullptr;
  }
  return &loop.ready.front();
}

// False if it is no fiber, and so runs only on the loop's stack.
[[gnu::always_inline]] inline bool make_current(Loop& loop, Task* next) {
  if (next == nullptr) [[unlikely]] {
    return false;
  }
  if (next->form != Task::Form::started_fiber) [[unlikely]] {
    if (next->form == Task::Form::step) return false;
    start(loop, *next, false);
  }
  prefetch_behind(*next, loop.ready);
  loop.current = next;
  return true;
}

// Where the substrate allows, the context lies beside the registers that it is saved with. That is
// one cache line less than at the top of the stack.
[[gnu::always_inline]] inline void swap_out(Task& self, Context& to) {
  if constexpr (Substrate::saves_anywhere) {
    Context here;
    self.context = std::launder(&here);  // it is not used once this returns, as GCC fears
    Substrate::swap(here, to);
  } else {
    Substrate::swap(context_of(self), to);
  }
}

// The loop again, after a switch. A copy kept on the fiber's stack or in a saved register would
// make each switch wait for the one before it.
[[gnu::always_inline]] inline Loop& resumed_loop() { return *running_loop; }

[[gnu::always_inline]] inline void switch_to(Loop& loop, Task& self, Task& next) {
  const int error_number = *loop.host.error_number;
  swap_out(self, context_of(next));
  *resumed_loop().host.error_number = error_number;
}

[[gnu::noinline]] void suspend_through_loop(Loop& loop, Task& self) {
  const int error_number = *loop.host.error_number;
  const ExceptionState exceptions = std::exchange(*loop.host.exceptions, {});
  void* fake_stack = nullptr;
  if (loop.host.sanitized) sanitizers::depart(&fake_stack, loop.host.place);
  swap_out(self, thread_context(loop));
  if (loop.host.sanitized) sanitizers::arrive(fake_stack, loop.host.place);
  *loop.host.exceptions = exceptions;
  *loop.host.error_number = error_number;
}

[[gnu::noinline]] void yield_in_general(Loop& loop, Task& self) {
  loop.ready.rotate(self);
  suspend(loop, self);
  check_cancel(self);
}

// Going back to the usual switch saves the two fibers a missed jump and a missed return each.
[[gnu::noinline]] void yield_after_check(Loop& loop, Task& self) {
  return loop.renew_switches() ? xtc_yield() : yield_in_general(loop, self);
}

// Its locals must not lie on the fake stack that AddressSanitizer frees at the departure.
[[noreturn, gnu::noinline, gnu::no_sanitize_address]] void leave_clean_up_to_loop(Loop& loop,
                                                                                  Task& self) {
  loop.host.ended_fiber = &self;
  if (loop.host.sanitized) sanitizers::depart(nullptr, loop.host.place);
  Substrate::leave(context_of(self), thread_context(loop));
  __builtin_unreachable();
}

void clean_up_after(Loop& loop, Task& fiber) {
  Substrate::destroy(context_of(fiber));
  if constexpr (Substrate::owns_stacks) {
    delete static_cast<SystemFiber*>(fiber.context);
  } else {
    if (loop.host.sanitized) sanitizers::destroy_fiber(sanitizers::Place(place_of(fiber)));
    if (fiber.from_depot) {
      Depot().give_back(*fiber.stack);
    } else {
      fiber.stack->pool().give_back(*fiber.stack);
    }
  }
  --loop.started_fibers;
  loop.retire(fiber);
}

// Ends a fiber from its own stack. It returns only if the stack is then free for this loop to use:
// nobody else can take it before the switch, and the switch needs nothing from it.
[[gnu::always_inline]] inline Stack& end(Loop& loop, Task& self, std::intptr_t result) {
  clean_up(self);
  self.result = result;
  if (!Substrate::saves_anywhere || self.from_depot || loop.host.sanitized) {
    leave_clean_up_to_loop(loop, self);
  }
  Stack& stack = *self.stack;
  loop.retire(self);
  return stack;
}

[[noreturn, gnu::always_inline]] inline void vacate(Loop& loop, Stack& stack, Task* next) {
  Context& to = make_current(loop, next) ? context_of(*next) : thread_context(loop);
  --loop.started_fibers;
  stack.pool().give_back(stack);
  Context unused;
  Substrate::leave(unused, to);
  __builtin_unreachable();
}

bool can_inherit(const Task* next, const Stack& stack) {
  return next != nullptr && next->form == Task::Form::new_fiber &&
         next->reservation == &stack.pool();
}

// Runs a fiber, and then each new one that is next in line, on the same stack and with no switch.
// `hot` because GCC takes a function that never returns for a cold one.
[[gnu::hot, gnu::flatten]] void fiber_main(void* task) {
  Task* self = static_cast<Task*>(task);
  Loop& loop = *current_loop();
  if (loop.host.sanitized) sanitizers::arrive(nullptr, loop.host.place);
  if constexpr (Substrate::owns_stacks) loop.host.fp_control.install();  // it was made at spawn
  for (;;) {
    *loop.host.error_number = 0;
    Stack& stack = end(loop, *self, self->cancel_requested ? 0 : run_body(loop, *self));
    self = next_in_line(loop);
    if (!can_inherit(self, stack)) vacate(loop, stack, self);
    stack.pool().end_reservation();
    move_in(*self, stack);
    loop.current = self;
    if constexpr (Substrate::guarantees.fp_control) loop.host.fp_control.install();
  }
}

}  // namespace

const bool substrate_owns_stacks = Substrate::owns_stacks;

bool create_system_fiber(Task& task, std::size_t stack_size) {
  if constexpr (!Substrate::owns_stacks) return false;
  std::unique_ptr<SystemFiber> fiber(new (std::nothrow) SystemFiber);
  if (!fiber || !Substrate::make(fiber->context, {nullptr, stack_size}, fiber_main, &task,
                                 substrates::FpControl::current())) {
    return false;
  }
  fiber->stack.size = static_cast<std::uint32_t>(stack_size);
  task.context = fiber.release();
  return true;
}

int with_thread_context(Loop& loop, int (*body)(Loop&)) {
  loop.host.context = __builtin_alloca_with_align(Substrate::context_size(), 64 * 8);
  Substrate::adopt_thread(thread_context(loop));
  const int status = body(loop);
  Substrate::release_thread(thread_context(loop));
  loop.host.context = nullptr;
  return status;
}

void resume_fiber(Loop& loop, Task& fiber) {
  const bool sanitized = loop.host.sanitized;
  if (fiber.form == Task::Form::new_fiber) start(loop, fiber, sanitized);
  void* fake_stack = nullptr;
  if (sanitized) sanitizers::depart(&fake_stack, place_of(fiber));
  Substrate::swap(thread_context(loop), context_of(fiber));
  if (sanitized) {
    sanitizers::Place left;
    sanitizers::arrive(fake_stack, left);
  }
  if (Task* ended = std::exchange(loop.host.ended_fiber, nullptr)) clean_up_after(loop, *ended);
}

[[gnu::noinline]] void suspend(Loop& loop, Task& self) {
  Task* next = loop.host.exceptions->empty() ? next_in_line(loop) : nullptr;
  if (!make_current(loop, next)) [[unlikely]] {
    suspend_through_loop(loop, self);
  } else if (next != &self) [[likely]] {
    switch_to(loop, self, *next);
  }
}

int return_unpredicted(int status) { return return_by_jump<Substrate>(status); }

void abandon_frames(Loop& loop, Task& self) {
  *loop.host.exceptions = {};
  Stack& stack = end(loop, self, 0);
  vacate(loop, stack, next_in_line(loop));
}

}  // namespace xtc::core

using namespace xtc::core;

[[gnu::noinline, gnu::aligned(64)]] void xtc_yield(void) {
  Task* const self = current_fiber();
  if (self == nullptr) [[unlikely]] {
    return;
  }
  Loop& loop = *current_loop();
  Task& next = *self->next_ready;
  if (&next == self || next.form != Task::Form::started_fiber) [[unlikely]] {
    return yield_in_general(loop, *self);
  }
  if (!loop.host.exceptions->empty()) [[unlikely]] {
    return yield_in_general(loop, *self);
  }
  if (loop.turn_is_the_last()) [[unlikely]] {
    return yield_after_check(loop, *self);
  }
  loop.ready.rotate(*self);
  prefetch_behind(next, loop.ready);
  loop.current = &next;
  waiting_call(loop, [&]() __attribute__((always_inline)) {
    switch_to(loop, *self, next);
    check_cancel(*resumed_loop().current);
    return XTC_OK;
  });
}
