// The deadlines of xtc_with_timeout. They have no timer: each wait under one ends no later than it.
//
// A deadline interrupts only code that is as deep in holds and in unwinding as where it was set. So
// one set inside a clean-up bounds that clean-up, and one set outside leaves it alone.
#pragma once

#include "core/scheduler/task.hpp"

namespace xtc::core {

// Both are for the caller, which is a task or, if that is null, a plain thread.
Deadline interrupt_time(const Task* self);
// The outermost that has passed, or null.
xtc_deadline_t* expired_deadline(const Task* self);

}  // namespace xtc::core
