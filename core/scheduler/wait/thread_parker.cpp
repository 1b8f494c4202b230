#include "core/scheduler/wait/thread_parker.hpp"

#include <algorithm>
#include <cerrno>
#include <chrono>

#include "core/poller/backends.hpp"
#include "core/scheduler/remote/routing.hpp"
#include "core/scheduler/wait/wait.hpp"

namespace xtc::core {

ThreadParker::~ThreadParker() {
  const int error = errno;
  {
    const std::lock_guard lock(mutex_);
  }  // a waker may not have left yet
  if (own_loop_) own_loop_->set_idle();
  own_loop_.reset();
  errno = error;
}

int ThreadParker::open_reactor(Reactor*& out) {
  if (!own_loop_) {
    if (const int status = Loop::create(lightest_poller(), nullptr, own_loop_); status != XTC_OK)
      return status;
    own_loop_->set_running();
  }
  out = &own_loop_->events.reactor();
  return XTC_OK;
}

void ThreadParker::wake(Waiter& waiter) {
  const std::lock_guard lock(mutex_);
  waiter.is_woken_.store(true, std::memory_order_release);
  if (driving_ != nullptr) driving_->pause();
  changed_.notify_one();
}

void ThreadParker::tell_run_ended(int status) {
  const std::lock_guard lock(mutex_);
  run_has_ended_ = true;
  run_status_ = status;
  changed_.notify_one();
}

int ThreadParker::park(const Waiter& waiter, Deadline deadline) {
  if (root_ == nullptr && !own_loop_) {
    sleep(waiter, deadline);
    return XTC_OK;
  }
  if (root_ == nullptr) return poll(waiter, deadline);
  if (!own_loop_) return run_or_await_runner(waiter, deadline);
  // A select over both a task and a descriptor attends to them in turn.
  constexpr std::int64_t turn = 1'000'000;
  const int status = run_or_await_runner(waiter, std::min(deadline, now() + turn));
  return status != XTC_OK ? status : poll(waiter, 0);
}

void ThreadParker::sleep(const Waiter& waiter, Deadline deadline) {
  // An answer from another core often comes sooner than a sleep would end.
  Backoff backoff;
  for (int spins = root_ == nullptr ? 10 : 0; spins != 0 && !waiter.is_woken(); --spins)
    backoff.pause();

  std::unique_lock lock(mutex_);
  const auto is_over = [&] { return waiter.is_woken() || run_has_ended_; };
  if (deadline == never) return changed_.wait(lock, is_over);
  constexpr std::int64_t day = 86'400'000'000'000;  // which every system's clocks can add
  changed_.wait_for(lock, std::chrono::nanoseconds(std::min(deadline - now(), day)), is_over);
}

// False if the wake has come already.
bool ThreadParker::begin_driving(Runner* runner, const Waiter& waiter) {
  const std::lock_guard lock(mutex_);
  driving_ = waiter.is_woken() ? nullptr : runner;
  return driving_ != nullptr;
}

int ThreadParker::poll(const Waiter& waiter, Deadline deadline) {
  if (!begin_driving(own_loop_.get(), waiter)) return XTC_OK;
  const int status = own_loop_->events.sleep(deadline);
  begin_driving(nullptr, waiter);
  own_loop_->inbox().take(Inbox::pause);
  do_remote_work(*own_loop_);
  return status;
}

int ThreadParker::run_or_await_runner(const Waiter& waiter, Deadline deadline) {
  std::unique_lock lock(*root_);
  // Tasks end before their runner is freed, so otherwise the inbox is still the same one's.
  if (waiter.winner() != nullptr || root_->runner == nullptr) return XTC_OK;
  if (!root_->is_claimed && !root_->is_close_pending) {
    Runner& runner = *root_->runner;
    const bool is_foreign = !runner.may_run_here();
    if (is_foreign && !cleans_up_anywhere_) return XTC_E_INVAL;
    root_->is_claimed = true;
    root_->awaiting_thread = &running_loop;
    lock.unlock();
    return run(runner, waiter, {deadline, is_foreign});
  }

  root_->waiting_threads.push(*this);
  lock.unlock();
  sleep(waiter, deadline);
  lock.lock();
  if (linked()) {
    root_->waiting_threads.remove(*this);
    if (root_->runs_for_others) root_->runner->pause();
  }
  return std::exchange(run_has_ended_, false) ? std::min(run_status_, int{XTC_OK}) : XTC_OK;
}

int ThreadParker::run(Runner& claimed, const Waiter& waiter, const RunLimits& limits) {
  int status = begin_driving(&claimed, waiter) ? claimed.run(limits) : Runner::paused;
  begin_driving(nullptr, waiter);
  // Other threads may be waiting for fibers that have started here, and that they cannot run.
  while (status == Runner::paused && waiter.is_woken() && claimed.is_pinned() &&
         !limits.only_cancelled) {
    {
      const std::lock_guard lock(*root_);
      root_->runs_for_others = !root_->waiting_threads.empty() && !root_->is_close_pending;
      if (!root_->runs_for_others) break;
    }
    status = claimed.run({});
  }
  claimed.unclaim(status);
  return std::min(status, int{XTC_OK});
}

}  // namespace xtc::core
