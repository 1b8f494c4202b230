#include "core/base/lifetime.hpp"

#include <cstddef>

#ifndef _WIN32
#include <pthread.h>
#endif

namespace xtc::core {
namespace {

constinit SpinLock global_locks[static_cast<std::size_t>(Global::count)];

bool at_fork([[maybe_unused]] void (*before)(), [[maybe_unused]] void (*in_parent)(),
             [[maybe_unused]] void (*in_child)()) {
#ifndef _WIN32
  pthread_atfork(before, in_parent, in_child);
#endif
  return true;
}

void lock_globals() {
  for (SpinLock& lock : global_locks) lock.lock();
}

void unlock_globals() {
  for (SpinLock& lock : global_locks) lock.unlock();
}

[[maybe_unused]] const bool watches_forks = at_fork(lock_globals, unlock_globals, [] {
  fork_depth = fork_depth + 1;
  unlock_globals();
});

}  // namespace

SpinLock& global_lock(Global which) { return global_locks[static_cast<std::size_t>(which)]; }

bool after_fork_in_child(void (*handler)()) { return at_fork(nullptr, nullptr, handler); }

}  // namespace xtc::core
