#include "core/scheduler/thread_setup.hpp"

#include <cstdlib>

#include "core/base/lifetime.hpp"
#include "core/scheduler/fibers/overflow.hpp"
#include "core/scheduler/tasks/cancel.hpp"
#include "core/scheduler/tasks/lifecycle.hpp"

namespace xtc::core {

XTC_FAST_THREAD_LOCAL constinit thread_local PlainThread plain_thread;

namespace {

constinit thread_local bool is_prepared = false;

// exit() destroys its thread's objects before any static one.
struct ThreadCleanUp {
  ~ThreadCleanUp() {
    if (plain_thread.busy != 0) {
      is_exiting_midway = true;
      return;
    }
    run_all(plain_thread.extras.locals);
    stop_watching_for_overflow();
  }
};

}  // namespace

// Too large for one of malloc's lists by size, so that what is freed serves any small request.
bool has_memory() {
  void* volatile room = std::calloc(1, 4096);
  const bool has_room = room != nullptr;
  std::free(room);
  return has_room;
}

bool prepare_thread() {
  if (is_prepared) return true;
  explain_terminations();
  // glibc aborts if it has no memory in which to note a thread-local destructor.
  if (!has_memory()) return false;
  thread_local const ThreadCleanUp clean_up;
  return is_prepared = watch_for_overflow();
}

}  // namespace xtc::core
