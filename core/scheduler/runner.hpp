// What a thread drives to make tasks run: a loop, or an executor.
#pragma once

#include "core/base/clock.hpp"

namespace xtc::core {

class Inbox;

struct RunLimits {
  Deadline until = never;
  // For a thread that is not the fibers' own: it lets those that are cancelled clean up.
  bool only_cancelled = false;
};

class Runner {
 public:
  // From run(): a pause or the time limit ended it.
  static constexpr int paused = 1;

  // One thread at a time claims a runner, runs it, and tells those that waited for it how that
  // went. False if another has it, or if it may not run on this thread.
  bool claim();
  void unclaim(int status);
  // This takes it over from a thread that runs it only while it waits for a task.
  bool claim_for_closing();

  // All three: xtc_loop_run and xtc_exec_run.
  int run_to_the_end();

  // XTC_OK when nothing is left, XTC_E_AGAIN after a stop, `paused`, or an error.
  virtual int run(const RunLimits& limits) = 0;
  // Each ends the present run, or the next. Any thread.
  virtual void stop() = 0;
  virtual void pause() = 0;

  // Whether only one thread may run it now, and whether the caller's may.
  virtual bool is_pinned() const { return false; }
  virtual bool may_run_here() const { return true; }

  // Its lock guards the claim.
  Inbox& inbox() const { return *inbox_; }

 protected:
  ~Runner() = default;

  Inbox* inbox_ = nullptr;
};

}  // namespace xtc::core
