#include "core/scheduler/runner.hpp"

#include <mutex>

#include "core/scheduler/loop.hpp"
#include "core/scheduler/wait/thread_parker.hpp"

namespace xtc::core {

bool Runner::claim() {
  const std::lock_guard lock(*inbox_);
  if (inbox_->is_claimed || inbox_->is_inherited || !may_run_here()) return false;
  return inbox_->is_claimed = true;
}

bool Runner::claim_for_closing() {
  const bool is_inside = current_loop() != nullptr && current_loop()->inbox().root == inbox_;
  for (Backoff backoff;; backoff.pause()) {
    const std::lock_guard lock(*inbox_);
    inbox_->is_close_pending = inbox_->awaiting_thread != nullptr &&
                               inbox_->awaiting_thread != &running_loop && !is_inside;
    if (!inbox_->is_claimed) return inbox_->is_claimed = inbox_->is_closing = true;
    if (!inbox_->is_close_pending) return false;
    pause();
  }
}

void Runner::unclaim(int status) {
  const std::lock_guard lock(*inbox_);
  inbox_->is_claimed = inbox_->runs_for_others = false;
  inbox_->awaiting_thread = nullptr;
  while (!inbox_->waiting_threads.empty()) inbox_->waiting_threads.pop().tell_run_ended(status);
}

int Runner::run_to_the_end() {
  if (!claim()) return XTC_E_INVAL;
  int status = paused;
  while (status == paused) status = run({});
  unclaim(status);
  return status == XTC_E_AGAIN ? XTC_OK : status;
}

}  // namespace xtc::core
