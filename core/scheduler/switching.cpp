// Starting, switching and ending fibers on the selected substrate.
//
// The common switch goes straight from one fiber to the next, inline, and carries only errno.
// Anything unusual (an exception in flight, a sanitizer, a step task, work for the loop) takes a
// second path through the loop's own stack, and so costs the first nothing.
#include "core/scheduler/switching.hpp"

#include <cstring>
#include <memory>
#include <utility>

#include "core/scheduler/cancel.hpp"
#include "core/scheduler/lifecycle.hpp"
#include "substrates/selected.hpp"

namespace xtc::core {
namespace {

using Substrate = substrates::Selected;
using Context = Substrate::Context;

// A context that is too large for the task lies at the top of the fiber's stack.
constexpr bool context_in_task =
    sizeof(Context) <= sizeof(Task::context) && alignof(Context) <= alignof(Task);
static_assert(context_in_task || !Substrate::owns_stacks);

[[gnu::always_inline]] inline Context& context_of(Task& fiber) {
  if constexpr (context_in_task) return *reinterpret_cast<Context*>(fiber.context);
  void* context = nullptr;
  std::memcpy(&context, fiber.context, sizeof context);
  return *static_cast<Context*>(context);
}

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

[[gnu::always_inline]] inline void make_context(Loop& loop, Task& fiber, substrates::Stack stack) {
  if constexpr (!context_in_task) {
    void* context = carve(stack, Substrate::context_size());
    std::memcpy(fiber.context, &context, sizeof context);
  }
  Substrate::make(context_of(fiber), stack, fiber_main, &fiber, loop.host.fp_control);
}

[[gnu::noinline]] Stack& take_from_depot(Task& fiber) {
  const Depot locked;
  return fiber.reservation->take(fiber);
}

[[gnu::always_inline]] inline void start(Loop& loop, Task& fiber, bool sanitized) {
  fiber.form = Task::Form::started_fiber;
  ++loop.started_fibers;
  if constexpr (Substrate::owns_stacks) return;
  fiber.stack = fiber.from_depot ? &take_from_depot(fiber) : &fiber.reservation->take(fiber);
  substrates::Stack stack{fiber.stack->base, fiber.stack->size};
  if (sanitized) {
    new (carve(stack, sizeof(sanitizers::Place)))
        sanitizers::Place{stack.base, fiber.stack->size, sanitizers::create_fiber()};
  }
  make_context(loop, fiber, stack);
}

// Once the fibers outgrow the caches and the TLB, each switch would wait for its task, and then for
// its stack, to come from memory.
[[gnu::always_inline]] inline void prefetch(const RunQueue& ready) {
  constexpr std::size_t fibers_that_stay_cached = 2048;
  constexpr std::size_t tasks_ahead = 16;
  constexpr std::size_t stacks_ahead = 8;
  if (ready.size() <= fibers_that_stay_cached) [[likely]] {
    return;
  }
  const Task& far = ready.peek(tasks_ahead);
  __builtin_prefetch(&far);
  __builtin_prefetch(far.context + sizeof far.context - 1);
  Task& near = ready.peek(stacks_ahead);
  if (near.form != Task::Form::started_fiber) return;
  const auto* frames = static_cast<const char*>(Substrate::saved_stack_pointer(context_of(near)));
  if (frames == nullptr) return;
  __builtin_prefetch(frames);
  __builtin_prefetch(frames + 64);
  __builtin_prefetch(frames + 128);
}

// Makes the next fiber current, or gives null if the thread must go back to the loop.
[[gnu::always_inline]] inline Task* take_next_fiber(Loop& loop) {
  if (loop.ready.empty() || !loop.may_switch()) [[unlikely]] {
    return nullptr;
  }
  Task& next = loop.ready.peek();
  if (next.form != Task::Form::started_fiber) [[unlikely]] {
    if (next.form == Task::Form::step) return nullptr;
    start(loop, next, false);
  }
  prefetch(loop.ready);
  loop.ready.pop();
  return loop.current = &next;
}

// The loop again, after a switch. A copy kept on the fiber's stack or in a saved register would
// make each switch wait for the one before it.
[[gnu::always_inline]] inline Loop& resumed_loop() { return *running_loop; }

[[gnu::always_inline]] inline void switch_to(Loop& loop, Task& self, Task& next) {
  const int error_number = *loop.host.error_number;
  Substrate::swap(context_of(self), context_of(next));
  *resumed_loop().host.error_number = error_number;
}

[[gnu::noinline]] void suspend_through_loop(Loop& loop, Task& self) {
  const int error_number = *loop.host.error_number;
  const ExceptionState exceptions = std::exchange(*loop.host.exceptions, {});
  void* fake_stack = nullptr;
  if (loop.host.sanitized) sanitizers::depart(&fake_stack, loop.host.place);
  Substrate::swap(context_of(self), thread_context(loop));
  if (loop.host.sanitized) sanitizers::arrive(fake_stack, loop.host.place);
  *loop.host.exceptions = exceptions;
  *loop.host.error_number = error_number;
}

[[gnu::noinline]] void yield_in_general(Loop& loop, Task& self) {
  loop.ready.push(self);
  suspend(loop, self);
  check_cancel(self);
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
  if constexpr (!Substrate::owns_stacks) {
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

// A fiber can give back the stack that it stands on if nobody else can take it before the switch,
// and the switch needs nothing from it.
[[noreturn, gnu::always_inline]] inline void finish(Loop& loop, Task& self) {
  clean_up(self);
  if (!context_in_task || Substrate::owns_stacks || self.from_depot || loop.host.sanitized) {
    leave_clean_up_to_loop(loop, self);
  }
  Stack& stack = *self.stack;
  --loop.started_fibers;
  loop.retire(self);
  Task* next = take_next_fiber(loop);
  stack.pool().give_back(stack);
  Context unused;
  Substrate::leave(unused, next != nullptr ? context_of(*next) : thread_context(loop));
  __builtin_unreachable();
}

// `hot` because GCC takes a function that never returns for a cold one.
[[gnu::hot, gnu::flatten]] void fiber_main(void* task) {
  Task& self = *static_cast<Task*>(task);
  Loop& loop = *current_loop();
  if (loop.host.sanitized) sanitizers::arrive(nullptr, loop.host.place);
  if constexpr (Substrate::owns_stacks) loop.host.fp_control.install();  // it was made at spawn
  *loop.host.error_number = 0;
  if (!self.cancel_requested) [[likely]] {
    run_body(loop, self);
  }
  finish(loop, self);
}

}  // namespace

const bool substrate_owns_stacks = Substrate::owns_stacks;

bool create_system_fiber(Task& task, std::size_t stack_size) {
  if constexpr (!Substrate::owns_stacks) return false;
  task.system_stack_size = stack_size;
  return Substrate::make(context_of(task), {nullptr, stack_size}, fiber_main, &task,
                         substrates::FpControl::current());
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
  Task* next = loop.host.exceptions->empty() ? take_next_fiber(loop) : nullptr;
  if (next == nullptr) [[unlikely]] {
    suspend_through_loop(loop, self);
  } else if (next != &self) [[likely]] {
    switch_to(loop, self, *next);
  }
}

int return_unpredicted(int status) { return return_by_jump<Substrate>(status); }

void abandon_frames(Loop& loop, Task& self) {
  *loop.host.exceptions = {};
  finish(loop, self);
}

}  // namespace xtc::core

using namespace xtc::core;

[[gnu::noinline]] void xtc_yield(void) {
  Task* const self = current_fiber();
  if (self == nullptr) [[unlikely]] {
    return;
  }
  Loop& loop = *current_loop();
  if (loop.ready.empty() || !loop.has_switches_left() || !loop.host.exceptions->empty())
      [[unlikely]] {
    return yield_in_general(loop, *self);
  }
  Task& next = loop.ready.peek();
  if (next.form != Task::Form::started_fiber) [[unlikely]] {
    return yield_in_general(loop, *self);
  }
  prefetch(loop.ready);
  loop.ready.rotate(*self);
  loop.current = &next;
  waiting_call([&]() __attribute__((always_inline)) {
    switch_to(loop, *self, next);
    check_cancel(*resumed_loop().current);
    return XTC_OK;
  });
}
