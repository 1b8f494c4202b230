#include "core/base/biased_lock.hpp"

#include <cerrno>

#include "core/base/exceptions.hpp"

#ifdef __linux__
#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif

namespace xtc::core {
namespace {

// A barrier costs about as much as this many atomic operations.
constexpr std::uint16_t streak_after_revocation = 1024;
constexpr std::uint16_t first_streak = 128;

// The holder then gets a run of operations, where taking turns would move a cache line for each.
constexpr unsigned pauses_when_contended = 28;

#ifdef __linux__
bool register_for_barriers() {
  return syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0;
}

// It can run short of kernel memory for a moment.
void barrier_on_every_core() {
  const int error = errno;
  for (Backoff backoff; syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) != 0;) {
    if (errno != ENOMEM) die("the membarrier system call was allowed at first, and is refused now");
    backoff.pause();
  }
  errno = error;
}
#else
bool register_for_barriers() { return false; }
void barrier_on_every_core() {}
#endif

}  // namespace

void BiasedLock::barrier() { barrier_on_every_core(); }

void BiasedLock::prepare() {
  // ThreadSanitizer knows nothing of the barrier.
  static const bool is_registered = !sanitizers::thread() && register_for_barriers();
  has_barrier_.store(is_registered, std::memory_order_relaxed);
}

[[gnu::noinline]] void BiasedLock::unlock_unfavoured() { spin_lock_.unlock(); }

[[gnu::noinline]] void BiasedLock::lock_unfavoured(const void* user) {
  spin_lock_.lock(pauses_when_contended);
  note_process();
  if (favoured_.load(std::memory_order_relaxed) != nullptr) {
    favoured_.store(nullptr);
    barrier_on_every_core();
    for (Backoff backoff; is_inside_.load(std::memory_order_acquire);) backoff.pause();
  }
  if (user != candidate_ || user == nullptr) {
    streak_ = 0;
    if (!has_favoured_) candidate_ = user;
  } else if (++streak_ == (has_favoured_ ? streak_after_revocation : first_streak)) {
    favour(user);
  }
}

}  // namespace xtc::core
