// What inspection may know of a mutex.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/memory/handle_pool.hpp"

namespace xtc::core {

// The task that holds it alone, or Handle{}. It takes the subject of a WaitKind::lock.
Handle task_holding(std::uintptr_t mutex);

// Of 64 bits, of which the highest says that the rest are a task's handle.
std::size_t offset_of_mutex_holder();

}  // namespace xtc::core
