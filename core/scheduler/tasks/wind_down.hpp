// Ending all that is left on a loop that is being freed. Both are for its owner.
#pragma once

#include "core/scheduler/loop.hpp"
#include "core/scheduler/wait/wait.hpp"

namespace xtc::core {

// Drops the timers and cancels the tasks.
void cancel_everything(Loop& loop);

// What outlives a cancel and can never be woken is holding the cancel off. This ends such waits of
// one kind with XTC_E_DEADLK, and says whether there were any. Try awaits before dropped tasks, so
// that a child ends before its owner goes on.
bool fail_awaits(Loop& loop, WaitKind kind);

}  // namespace xtc::core
