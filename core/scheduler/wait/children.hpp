// A destructor's wait for the tasks that it owns. They may borrow its locals, so it has to wait
// whatever kind of caller it is, and nothing interrupts it.
#pragma once

#include "core/scheduler/wait/wait.hpp"

namespace xtc::core {

// XTC_OK, or XTC_E_DEADLK: then end the children's own awaits (RequestSlot::deadlocked) and call
// again, at most so many times. `root` is that of their inbox.
inline constexpr int most_deadlocks = 64;
int wait_for_children(Wait& wait, Inbox& root);

// Has the turn of the step task at the front of the queue, in a nested run.
void run_nested_step(Loop& loop, Task& step);

// In a nested run, calls body(argument) where it can be suspended. False if there is no stack.
bool call_on_carrier(Loop& loop, void (*body)(void*), void* argument);

// In a step task or a timer's callback, makes a cancelled task of the same loop the next to run.
void hasten(Handle child);

}  // namespace xtc::core
