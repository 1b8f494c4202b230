// Timers that call a function, and firing timers of both kinds. All are for the loop's owner.
#pragma once

#include "core/scheduler/loop.hpp"

namespace xtc::core {

// Wakes the tasks that are due. Without `with_callbacks`, those are put off for a moment.
void fire_timers(Loop& loop, bool with_callbacks);

void drop_timer(Loop& loop, Callback& callback);
// Those that another thread has asked to cancel.
void drop_cancelled_timers(Loop& loop);

}  // namespace xtc::core
