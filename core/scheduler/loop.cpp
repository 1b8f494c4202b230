// Making a loop, running it and taking it down.
#include "core/scheduler/loop.hpp"

#include <mutex>
#include <new>

#include "core/scheduler/cycle.hpp"
#include "core/scheduler/debugger.hpp"
#include "core/scheduler/remote/routing.hpp"
#include "core/scheduler/tasks/lifecycle.hpp"
#include "core/scheduler/wait/wait.hpp"

namespace xtc::core {

XTC_FAST_THREAD_LOCAL constinit thread_local Loop* running_loop = nullptr;

int Loop::create(const char* poller, Coordinator* coordinator, std::unique_ptr<Loop>& out) {
  BiasedLock::prepare();
  publish_layout();
  std::unique_ptr<Loop> loop(new (std::nothrow) Loop);
  if (loop) loop->inbox_ = Inbox::open();
  if (!loop || loop->inbox_ == nullptr) return XTC_E_NOMEM;
  Inbox& inbox = *loop->inbox_;
  if (const int status = loop->events.open(poller, inbox); status != XTC_OK) return status;
  loop->coordinator_ = coordinator;
  const std::lock_guard lock(inbox);
  inbox.loop = loop.get();
  inbox.runner = loop.get();
  inbox.root = coordinator != nullptr ? &coordinator->inbox() : &inbox;
  out = std::move(loop);
  return XTC_OK;
}

Loop::~Loop() {
  if (inbox_ == nullptr) return;
  assert(counts.live() == 0 && counts.open_waits == 0);
  {
    const std::lock_guard lock(*inbox_);
    for_each_task(*this, [this](Task& task) { destroy(*this, task); });
    timers.callbacks.for_each([this](Callback& callback) { timers.callbacks.destroy(callback); });
    inbox_->runner = nullptr;
  }
  unclaim(XTC_OK);
  inbox_->close();
}

bool Loop::may_run_here() const { return home_thread_ == nullptr || home_thread_ == &running_loop; }

void Loop::signal(Inbox::Signal signal) {
  if (running_loop == this) turns.attend_at_next();
  inbox_->raise(signal);
}

void Loop::set_running() {
  const std::lock_guard lock(*inbox_);
  inbox_->is_running = true;
}

void Loop::set_idle() {
  WakeList wakes;
  const std::lock_guard lock(*inbox_);
  if (!inbox_->is_inherited) do_remote_work(*this, wakes);
  inbox_->is_running = false;
}

int Loop::run(const RunLimits& limits) {
  set_running();
  const int status = run_cycle(*this, limits);
  if (status != paused) shrink_after_run(*this);
  if (!limits.only_cancelled) home_thread_ = &running_loop;
  if (counts.started_fibers == 0) home_thread_ = nullptr;
  set_idle();
  return status;
}

}  // namespace xtc::core
