#include "core/scheduler/wait/queue.hpp"

#include "core/base/lifetime.hpp"

namespace xtc::core {

bool vacate(BiasedLock& lock, List<Wait>& waits) {
  WaitQueue queue(waits);
  // In either case the waiters, and whoever holds the lock, may never run again.
  if (is_exiting_midway || !lock.is_used_in_this_process()) return true;
  for (Backoff backoff;; backoff.pause()) {
    const SourceGuard guard(lock);
    if (queue.has_claimable()) return false;
    [[maybe_unused]] const Wait* none = queue.claim_first();  // which drops those that gave up
    assert(none == nullptr);
    if (queue.empty()) return true;
  }
}

}  // namespace xtc::core
