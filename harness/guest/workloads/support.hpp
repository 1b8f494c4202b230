// For workloads on libxtc. They call it as any program does: through the public headers.
#pragma once

#include <xtc_async.h>
#include <xtc_proc.h>

#include <cstdint>

#include "harness/guest/workload.hpp"

namespace xtc::guest {

class OwnLoop {
 public:
  OwnLoop() { REQUIRE_OK(xtc_loop_init(&loop_)); }
  OwnLoop(const OwnLoop&) = delete;
  OwnLoop& operator=(const OwnLoop&) = delete;
  ~OwnLoop() { REQUIRE_OK(xtc_loop_fini(loop_)); }
  operator xtc_loop_t*() const { return loop_; }

  void run() const { REQUIRE_OK(xtc_loop_run(loop_)); }

  // Runs what is ready, and returns.
  void turn() const {
    const auto stop = [](xtc_task_t*, void*) -> int {
      xtc_loop_stop(xtc_loop_current());
      return XTC_TASK_DONE;
    };
    REQUIRE_OK(xtc_task_spawn(loop_, stop, nullptr, nullptr));
    run();
  }

  // `body` must outlive the process.
  template <class F>
  xtc_pid_t start(F& body) const {
    xtc_pid_t pid = XTC_PID_NONE;
    REQUIRE_OK(
        xtc_proc_spawn(loop_, [](void* f) { (*static_cast<F*>(f))(); }, &body, nullptr, &pid));
    return pid;
  }

 private:
  xtc_loop_t* loop_ = nullptr;
};

// For workloads that need more stacks than some systems give.
inline void require_spawned(int code) {
  if (code == XTC_E_NOMEM) {
    skip("no room for so many guarded stacks; before Linux 6.13, raise vm.max_map_count");
  }
  REQUIRE_OK(code);
}

}  // namespace xtc::guest
