// QEMU's user-mode stub does not stop a program's other threads, and has no lock: two threads that
// stop at once garble each other's packets. So a helper process lets one thread run at a time.
#pragma once

#include <sys/types.h>

namespace xtc::host::watch {

// Returns the helper's process id once it is in place. `qemu` must be waiting for its first packet.
// The helper ends when `qemu` does, and costs nothing until there is a second thread.
pid_t start_turnstile(pid_t qemu);

}  // namespace xtc::host::watch
