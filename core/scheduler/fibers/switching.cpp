// Which fiber gets the thread when one waits or ends, and the switch to it.
//
// The common switch goes straight from one fiber to the next, inline, and carries only errno.
// Anything unusual (an exception in flight, a sanitizer, a step task, work for the loop) takes a
// second path through the loop's own stack, and so costs the first nothing.
#include "core/scheduler/fibers/switching.hpp"

#include <memory>
#include <new>
#include <utility>

#include "core/scheduler/cycle.hpp"
#include "core/scheduler/debugger.hpp"
#include "core/scheduler/fibers/contexts.hpp"
#include "core/scheduler/tasks/cancel.hpp"
#include "core/scheduler/tasks/lifecycle.hpp"

namespace xtc::core {
namespace {

template <class S>
[[gnu::always_inline]] inline int return_by_jump(int status) {
  if constexpr (requires { S::return_by_jump(status); }) return S::return_by_jump(status);
  return status;
}

// Once the fibers outgrow the first-level cache, each switch would wait for its task, and then for
// its stack. Whatever `context` holds is harmless to prefetch.
[[gnu::always_inline]] inline void prefetch_behind(const Task& next, const RunQueue& ready) {
  constexpr std::size_t fibers_that_stay_cached = 64;
  constexpr std::size_t fibers_with_cached_page_tables = 16384;
  constexpr std::size_t saved_bytes = 96;
  if (ready.size() <= fibers_that_stay_cached) [[likely]] {
    return;
  }
  const Task* ahead = next.next_ready->next_ready;
  if (ready.size() > fibers_with_cached_page_tables) [[unlikely]] {
    for (int more = 0; more < 6; ++more) ahead = ahead->next_ready;  // for a page walk too
  }
  const Task& later = *ahead;
  __builtin_prefetch(later.next_ready);
  __builtin_prefetch(reinterpret_cast<const void*>(later.context));
  __builtin_prefetch(reinterpret_cast<const void*>(later.context + saved_bytes - 1));
}

// A fiber comes back from a wait through deeper frames than from a yield. In a server, the system
// calls of the other fibers have pushed them out of the cache.
[[gnu::always_inline]] inline void prefetch_wait_behind(const Task& next, const RunQueue& ready) {
  constexpr std::size_t fibers_that_stay_cached = 16;
  constexpr std::uintptr_t line = 64;
  constexpr std::uintptr_t frames = 12 * line;
  if (ready.size() <= fibers_that_stay_cached) [[likely]] {
    return;
  }
  const std::uintptr_t context = next.next_ready->context;
  for (std::uintptr_t address = context - line; address < context + frames; address += line)
    __builtin_prefetch(reinterpret_cast<const void*>(address), 1);
}

// Once a turn is over: the task that may have the thread without a visit to the loop, or null.
[[gnu::always_inline]] inline Task* next_in_line(Loop& loop) {
  if (loop.ready.empty() || !may_switch(loop)) [[unlikely]] {
    return nullptr;
  }
  return &loop.ready.front();
}

// False for a step task, which runs only on the loop's own stack.
[[gnu::always_inline]] inline bool make_current(Loop& loop, Task& next) {
  if (next.form != Form::started_fiber) [[unlikely]] {
    if (next.form == Form::step) return false;
    start(loop, next, false);
  }
  prefetch_behind(next, loop.ready);
  loop.current = &next;
  return true;
}

[[gnu::always_inline]] inline void switch_to(Loop& loop, Task& self, Task& next) {
  const int error_number = *loop.thread.error_number;
  swap_out(self, context_of(next));
  // Without the test, each switch's errno would wait for the one before it.
  int& current = *resumed_loop(loop).thread.error_number;
  if (current != error_number) [[unlikely]] {
    current = error_number;
  }
}

[[gnu::noinline]] void suspend_through_loop(Loop& loop, Task& self) {
  const int error_number = *loop.thread.error_number;
  const ExceptionState exceptions = std::exchange(*loop.thread.exceptions, {});
  void* fake_stack = nullptr;
  if (loop.thread.sanitized) sanitizers::depart(&fake_stack, loop.thread.own_stack);
  swap_out(self, thread_context(loop));
  if (loop.thread.sanitized) sanitizers::arrive(fake_stack, loop.thread.own_stack);
  *loop.thread.exceptions = exceptions;
  *loop.thread.error_number = error_number;
}

[[gnu::noinline]] void yield_in_general(Loop& loop, Task& self) {
  loop.ready.rotate(self);
  suspend(loop, self);
  check_interrupt(self);
}

// Going back to the usual switch saves the two fibers a missed jump and a missed return each.
[[gnu::noinline]] void yield_after_check(Loop& loop, Task& self) {
  return renew_turns(loop) ? xtc_yield() : yield_in_general(loop, self);
}

// Its locals must not lie on the fake stack that AddressSanitizer frees at the departure.
[[noreturn, gnu::noinline, gnu::no_sanitize_address]] void leave_clean_up_to_loop(Loop& loop,
                                                                                  Task& self) {
  loop.thread.ended_fiber = &self;
  if (loop.thread.sanitized) sanitizers::depart(nullptr, loop.thread.own_stack);
  leave_for(&self, thread_context(loop));
}

// Ends a fiber from its own stack. It returns only if the stack is then free for this loop to use:
// nobody else can take it before the switch, and the switch needs nothing from it.
[[gnu::always_inline]] inline Stack& finish(Loop& loop, Task& self, std::intptr_t result) {
  clean_up(self);
  self.result = result;
  if (!Substrate::saves_anywhere || self.from_shared_storage || loop.thread.sanitized) {
    leave_clean_up_to_loop(loop, self);
  }
  Stack& stack = *self.stack;
  retire(loop, self);
  return stack;
}

[[noreturn, gnu::always_inline]] inline void vacate(Loop& loop, Stack& stack, Task* next) {
  const bool to_fiber = next != nullptr && make_current(loop, *next);
  Context& to = to_fiber ? context_of(*next) : thread_context(loop);
  --loop.counts.started_fibers;
  stack.pool().give_back(stack);
  leave_for(nullptr, to);
}

bool can_inherit(const Task& next, const Stack& stack) {
  return next.form == Form::new_fiber && next.reservation == &stack.pool();
}

}  // namespace

void reset_thread_state(Loop& loop) {
  *loop.thread.error_number = 0;
  if constexpr (Substrate::guarantees.fp_control) loop.thread.fp_control.install();
}

// Runs a fiber, and then each new one that is next in line, on the same stack and with no switch.
// `hot` because GCC takes a function that never returns for a cold one.
[[gnu::hot, gnu::flatten]] void fiber_main(void* task) {
  Task* self = static_cast<Task*>(task);
  Loop& loop = *current_loop();
  if (loop.thread.sanitized) sanitizers::arrive(nullptr, loop.thread.own_stack);
  if constexpr (Substrate::owns_stacks) loop.thread.fp_control.install();  // it was made at spawn
  *loop.thread.error_number = 0;
  for (;;) {
    Stack& stack = finish(loop, *self, self->cancel_requested ? 0 : run_body(loop, *self));
    self = next_in_line(loop);
    if (self == nullptr || !can_inherit(*self, stack)) vacate(loop, stack, self);
    stack.pool().end_reservation();
    move_in(*self, stack);
    loop.current = self;
    reset_thread_state(loop);
  }
}

const bool substrate_owns_stacks = Substrate::owns_stacks;

constinit const ContextLayout context_layout = []<class C = Context>() -> ContextLayout {
  if constexpr (requires { &C::resume; }) {
    return {true, offsetof(C, sp), offsetof(C, resume), offsetof(C, frame_pointer)};
  }
  return {};
}();

bool create_system_fiber(Task& task, std::size_t stack_size) {
  if constexpr (!Substrate::owns_stacks) return false;
  std::unique_ptr<SystemFiber> fiber(new (std::nothrow) SystemFiber);
  if (!fiber || !Substrate::make(fiber->context, {nullptr, stack_size}, fiber_main, &task,
                                 substrates::FpControl::current())) {
    return false;
  }
  fiber->stack.size = static_cast<std::uint32_t>(stack_size);
  task.context = reinterpret_cast<std::uintptr_t>(fiber.release());
  return true;
}

int with_thread_context(Loop& loop, int (*body)(void*), void* argument) {
  loop.thread.context = __builtin_alloca_with_align(Substrate::context_size(), 64 * 8);
  Substrate::adopt_thread(thread_context(loop));
  const int status = body(argument);
  Substrate::release_thread(thread_context(loop));
  loop.thread.context = nullptr;
  return status;
}

void resume_fiber(Loop& loop, Task& fiber) {
  const bool sanitized = loop.thread.sanitized;
  if (fiber.form == Form::new_fiber) start(loop, fiber, sanitized);
  void* fake_stack = nullptr;
  if (sanitized) sanitizers::depart(&fake_stack, stack_info_of(fiber));
  Substrate::swap(thread_context(loop), context_of(fiber));
  if (sanitized) {
    sanitizers::StackInfo left;
    sanitizers::arrive(fake_stack, left);
  }
  if (Task* ended = std::exchange(loop.thread.ended_fiber, nullptr)) {
    dismantle(loop, *ended);
    retire(loop, *ended);
  }
}

[[gnu::noinline]] void suspend(Loop& loop, Task& self) {
  Task* next = loop.thread.exceptions->empty() ? next_in_line(loop) : nullptr;
  if (next == nullptr || !make_current(loop, *next)) [[unlikely]] {
    suspend_through_loop(loop, self);
  } else if (next != &self) [[likely]] {
    prefetch_wait_behind(*next, loop.ready);
    switch_to(loop, self, *next);
  }
}

int return_unpredicted(int status) { return return_by_jump<Substrate>(status); }

void abandon_frames(Loop& loop, Task& self) {
  *loop.thread.exceptions = {};
  if (self.has_deadline) self.extras->deadline = nullptr;  // they lie in those frames
  self.has_deadline = false;
  cancel(&loop, self);
  Stack& stack = finish(loop, self, 0);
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
  if (&next == self || next.form != Form::started_fiber) [[unlikely]] {
    return yield_in_general(loop, *self);
  }
  if (!loop.thread.exceptions->empty()) [[unlikely]] {
    return yield_in_general(loop, *self);
  }
  if (loop.ready.position() + 1 >= loop.turns.next_check) [[unlikely]] {
    return yield_after_check(loop, *self);
  }
  loop.ready.rotate(*self);
  prefetch_behind(next, loop.ready);
  loop.current = &next;
  waiting_call(loop, [&]() __attribute__((always_inline)) {
    switch_to(loop, *self, next);
    check_interrupt(*resumed_loop(loop).current);
    return XTC_OK;
  });
}
