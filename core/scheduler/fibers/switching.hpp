// What switching.cpp, the one file that is compiled per substrate, does for the rest.
#pragma once

#include "core/scheduler/loop.hpp"

namespace xtc::core {

// Calls `body` with the thread ready to be switched away from.
int with_thread_context(Loop& loop, int (*body)(void*), void* argument);

// From the loop's own stack. Returns when some fiber switches back to it.
void resume_fiber(Loop& loop, Task& fiber);

// From a fiber whose turn in the run queue has been ended. Returns when it has the next one.
void suspend(Loop& loop, Task& self);

// Gives the running fiber the errno and floating-point control that a new one has.
void reset_thread_state(Loop& loop);

// Gives back `status`. As a tail call, it returns from the caller without the return predictor.
int return_unpredicted(int status);

// The loop again, after a switch. The clean-up of a fiber may be resumed on another thread, and a
// compiler keeps the address of a thread-local variable across calls. On x86-64 it needs none, and
// a copy kept on the fiber's stack or in a saved register would make each switch wait for the last.
[[gnu::always_inline]] inline Loop& resumed_loop([[maybe_unused]] Loop& before) {
#if defined(__x86_64__) && defined(__ELF__)
  return *running_loop;
#else
  return before;
#endif
}

// The whole body of a function that may suspend: `return waiting_call(loop, [&] { ... });`.
//
// After a switch, the processor expects a return to where the *previous* fiber made its call. If
// this fiber called from the same place, that is right, and stays right all the way up. If not, the
// miss costs more than the switch, and the branch predictor guesses better.
template <class Wait>
[[gnu::always_inline]] inline int waiting_call(Loop& loop, Wait wait) {
  loop.thread.latest_caller = __builtin_return_address(0);
  const int status = wait();
  if (resumed_loop(loop).thread.latest_caller == __builtin_return_address(0)) [[likely]] {
    return status;
  }
  return return_unpredicted(status);
}

// Ends the running fiber from any depth, without unwinding.
[[noreturn]] void abandon_frames(Loop& loop, Task& self);

}  // namespace xtc::core
