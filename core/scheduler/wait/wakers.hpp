// Wakers. All three are for the task's owner; the loop is null if none has taken the task yet.
#pragma once

#include "core/scheduler/loop.hpp"

namespace xtc::core {

void fire_waker(Loop* loop, Task& task);

// From now on another thread might wake a step task.
void note_waker(Loop* loop, Task& task);

// So one that is pending is no deadlock.
void count_wait_for_waker(Loop& loop, Task& step);

}  // namespace xtc::core
