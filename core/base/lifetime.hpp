// fork and exit: the two ways in which a process goes on without threads that it was counting on.
#pragma once

#include <atomic>
#include <cstdint>

#include "core/base/spin_lock.hpp"

namespace xtc::core {

// The locks of the whole process, outermost first. A fork holds them all, so the child finds them
// free and what they guard whole.
enum class Global { inboxes, processes, shared_storage, handles, count };
SpinLock& global_lock(Global which);

// Has `handler` called in the child of every later fork. It returns true, to initialise a static.
bool after_fork_in_child(void (*handler)());
// How many forks lie between the first process and this one, modulo 256.
inline constinit std::atomic<std::uint8_t> fork_depth{0};

// exit() was called inside a task or a blocking call. The destructors of static objects are running
// on top of work that will never finish, so they must wait for nothing.
inline std::atomic<bool> is_exiting_midway{false};

}  // namespace xtc::core
