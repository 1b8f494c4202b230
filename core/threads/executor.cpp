#include "core/threads/executor.hpp"

#include <chrono>
#include <new>
#include <system_error>

#include "core/base/threads.hpp"
#include "core/scheduler/cycle.hpp"
#include "core/scheduler/tasks/wind_down.hpp"
#include "core/scheduler/thread_setup.hpp"

namespace xtc::core {

int Executor::create(std::size_t loops, std::unique_ptr<Executor>& out) noexcept try {
  std::unique_ptr<Executor> executor(new Executor(loops));
  Inbox* const inbox = executor->inbox_ = Inbox::open();
  if (inbox == nullptr) return XTC_E_NOMEM;
  {
    const std::lock_guard lock(*inbox);
    inbox->root = inbox;
    inbox->runner = executor.get();
  }
  for (Worker& worker : executor->workers_) {
    const int status = Loop::create(nullptr, executor.get(), worker.loop);
    if (status != XTC_OK) return status;
    if (loops > 1) worker.loop->stealable = &worker.stealable;
  }
  for (std::size_t i = 0; i < loops; ++i) {
    executor->workers_[i].thread = start_thread([self = executor.get(), i] { self->work(i); });
  }
  // Now, while a lack of memory can still be reported.
  if (const int status = executor->carry_out(Order::prepare); status != XTC_OK) return status;
  out = std::move(executor);
  return XTC_OK;
} catch (const std::bad_alloc&) {
  return XTC_E_NOMEM;
} catch (const std::system_error&) {
  return XTC_E_RESOURCE;
}

Executor::~Executor() {
  {
    const std::lock_guard lock(mutex_);
    order_ = Order::quit;
    ++order_number_;
    changed_.notify_all();
  }
  for (Worker& worker : workers_) {
    if (worker.thread.joinable()) worker.thread.join();
  }
  if (inbox_ == nullptr) return;
  {
    const std::lock_guard lock(*inbox_);
    inbox_->runner = nullptr;
  }
  unclaim(XTC_OK);
  for (Worker& worker : workers_) worker.loop.reset();
  inbox_->close();
}

int Executor::current_index() {
  return current_loop() != nullptr && current_loop()->coordinator() != nullptr ? worker_index : -1;
}

std::size_t Executor::live() const {
  std::size_t tasks = assigned_count_;
  for (const Worker& worker : workers_) tasks += worker.loop->counts.live();
  return tasks;
}

int Executor::run(const RunLimits& limits) {
  for (Worker& worker : workers_) worker.loop->set_running();
  const int status = carry_out(Order::run, limits.until);
  for (Worker& worker : workers_) worker.loop->set_idle();
  return status != XTC_OK ? status : verdict_;
}

bool Executor::close() {
  if (!claim_for_closing()) return false;
  for (Worker& worker : workers_) {
    const std::lock_guard lock(worker.loop->inbox());
    worker.loop->inbox().is_closing = true;
    worker.loop->begin_closing();
  }
  const auto carry_out_as_owners = [this](Order order) {
    for (Worker& worker : workers_) worker.loop->set_running();
    carry_out(order);
    for (Worker& worker : workers_) worker.loop->set_idle();
    return has_failed_awaits_.exchange(0) != 0;
  };
  carry_out_as_owners(Order::cancel_all);
  while (live() != 0) {
    if (run({}) == XTC_E_DEADLK && !carry_out_as_owners(Order::fail_awaits))
      carry_out_as_owners(Order::fail_drops);
  }
  return true;
}

void Executor::stop() {
  const std::lock_guard lock(mutex_);
  must_stop_ = true;
  pause_loops();
}

// With no lock, so that it can be called with any held.
void Executor::pause() { pause_loops(); }

void Executor::pause_loops() {
  for (Worker& worker : workers_) worker.loop->pause();
}

void Executor::begin_nested_run() {
  {
    const std::lock_guard lock(*inbox_);
    ++current_worker().nested_runs;
  }
  const std::lock_guard lock(mutex_);
  ++nested_runs_;
  if (working_ != size()) changed_.notify_all();
}

void Executor::end_nested_run() {
  {
    const std::lock_guard lock(*inbox_);
    --current_worker().nested_runs;
  }
  const std::lock_guard lock(mutex_);
  if (--nested_runs_ == 0 && is_run_ending_) pause_loops();
}

int Executor::carry_out(Order order, Deadline until) {
  std::unique_lock lock(mutex_);
  {
    const std::lock_guard inbox_lock(*inbox_);
    verdict_ = paused;
    // A worker that has not woken yet counts as resting, so that its tasks are left to it.
    for (Worker& worker : workers_) worker.is_resting = true;
  }
  order_ = order;
  is_run_ending_ = false;
  ++order_number_;
  working_ = size();
  failure_ = XTC_OK;
  changed_.notify_all();
  const auto is_done = [&] { return working_ == 0; };
  using Clock = std::chrono::steady_clock;
  if (until != never &&
      !changed_.wait_until(lock, Clock::time_point(std::chrono::nanoseconds(until)), is_done)) {
    pause_loops();
  }
  changed_.wait(lock, is_done);
  if (order != Order::run) return failure_;
  // A stop or a pause that came as the run was ending belongs to that run.
  for (Worker& worker : workers_) worker.loop->inbox().take(Inbox::pause);
  const bool was_stopped = std::exchange(must_stop_, false) && verdict_ == paused;
  return failure_ == XTC_OK && was_stopped ? XTC_E_AGAIN : failure_;
}

int Executor::obey(Order order, Worker& self) {
  Loop& own = *self.loop;
  if (order == Order::prepare) return prepare_thread() ? XTC_OK : XTC_E_NOMEM;
  if (order == Order::cancel_all) {
    cancel_everything(own);
  } else if (order != Order::run) {
    const WaitKind kind = order == Order::fail_awaits ? WaitKind::task : WaitKind::dropped_task;
    if (fail_awaits(own, kind)) has_failed_awaits_ = 1;
  } else {
    end_rest();
    const int status = run_cycle(own, {});
    shrink_after_run(own);
    return std::min(status, int{XTC_OK});
  }
  return XTC_OK;
}

void Executor::work(std::size_t index) {
  worker_index = static_cast<int>(index);
  std::unique_lock lock(mutex_);
  for (unsigned done = 0;;) {
    changed_.wait(lock, [&] { return order_number_ != done || nested_runs_ != 0; });
    // A worker that has stopped comes back while another is in a nested run.
    if (std::exchange(done, order_number_) == order_number_) ++working_;
    const Order order = order_;
    if (order == Order::quit) return;
    lock.unlock();
    workers_[index].admission.emplace();
    const int status = obey(order, workers_[index]);
    workers_[index].admission.reset();
    lock.lock();
    if (status != XTC_OK) failure_ = status;
    is_run_ending_ = order == Order::run;
    if (is_run_ending_ && nested_runs_ == 0) pause_loops();
    if (--working_ == 0) changed_.notify_all();
  }
}

}  // namespace xtc::core
