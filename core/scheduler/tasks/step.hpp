// Step tasks, which run on the loop's own stack. Stackless fibers are built on them.
#pragma once

#include "core/scheduler/loop.hpp"

namespace xtc::core {

void run_step(Loop& loop, Task& task);

// From now on another thread might wake the task.
void note_waker(Loop* loop, Task& task);

}  // namespace xtc::core
