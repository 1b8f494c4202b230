#pragma once

#include <cstddef>
#include <functional>

namespace xtc::host {

// The processors that this process may use.
std::size_t processor_count();

// Calls `body` with each number below `count`, in order, on up to `threads` threads. After an
// exception no call starts, and it is thrown again once every thread has stopped.
void parallel_for(std::size_t count, std::size_t threads,
                  const std::function<void(std::size_t)>& body);

}  // namespace xtc::host
