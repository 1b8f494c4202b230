// What switching.cpp, the one file that is compiled per substrate, does for the rest.
#pragma once

#include "core/scheduler/loop.hpp"

namespace xtc::core {

// Calls `body` with the thread ready to be switched away from.
int with_thread_context(Loop& loop, int (*body)(Loop&));

// From the loop's own stack. Returns when some fiber switches back to it.
void resume_fiber(Loop& loop, Task& fiber);

// From a fiber that has parked. Returns when it has been scheduled again.
void suspend(Loop& loop, Task& self);

// Ends the running fiber from any depth, without unwinding.
[[noreturn]] void abandon_frames(Loop& loop, Task& self);

}  // namespace xtc::core
