#include "core/scheduler/cycle.hpp"

#include <algorithm>
#include <cerrno>
#include <utility>

#include "core/scheduler/fibers/switching.hpp"
#include "core/scheduler/remote/routing.hpp"
#include "core/scheduler/thread_setup.hpp"
#include "core/scheduler/timers/callbacks.hpp"
#include "core/scheduler/wait/children.hpp"
#include "core/scheduler/wait/join.hpp"
#include "core/scheduler/wait/step.hpp"

namespace xtc::core {
namespace {

constexpr RunQueue::Position turns_between_checks = 64;

// What was needed during one period is kept through the next, so a steady load never pays for it.
constexpr std::int64_t shrink_period = 50'000'000;

// Nobody shrinks a loop that is not running, so it keeps no more than this for its next run.
constexpr std::size_t most_spare_between_runs = 1024;

std::size_t surplus(const Loop& loop) {
  return std::max(loop.pools.storage.surplus(), loop.timers.callbacks.demand().surplus());
}

void shrink(Loop& loop, std::size_t most_spare) {
  loop.pools.storage.shrink(most_spare);
  loop.timers.callbacks.shrink(most_spare);
  loop.timers.queue.shrink(loop.pools.storage.tasks().capacity() +
                           loop.timers.callbacks.capacity());
}

void shrink_when_due(Loop& loop) {
  Deadline& shrink_at = loop.pools.shrink_at;
  if (shrink_at != never) {
    if (now() < shrink_at) return;
    shrink(loop, SIZE_MAX);
  }
  shrink_at = surplus(loop) > Demand::least_spare ? now() + shrink_period : never;
}

Deadline next_deadline(const Loop& loop) {
  return std::min(loop.timers.queue.earliest(), loop.pools.shrink_at);
}

// The last of the tasks that run depth first, if others are queued behind it.
Task* bottom_before_others(const Loop& loop) {
  Task* bottom = loop.find(loop.depth_first.bottom);
  const bool is_queued = bottom != nullptr && bottom->state == Task::State::runnable;
  return is_queued && !loop.ready.is_last(*bottom) ? bottom : nullptr;
}

void end_depth_first_slice(Loop& loop) {
  if (Task* bottom = bottom_before_others(loop)) {
    loop.ready.rotate_through(*bottom);
    loop.depth_first.bottom = DepthFirst::none;
  }
  loop.depth_first.begin_slice();
}

bool needs_attention(const Loop& loop) {
  const Coordinator* coordinator = loop.coordinator();
  if (!loop.inbox().is_quiet() || (coordinator != nullptr && coordinator->has_supply()))
    return true;
  if (loop.pools.shrink_at == never && surplus(loop) > Demand::least_spare) return true;
  const Deadline deadline = next_deadline(loop);
  const bool polls = loop.events.reactor().has_waits();
  if (deadline == never && !polls) return false;
  const Deadline time = now();
  return deadline <= time || (polls && loop.events.poll_is_due(time));
}

bool attends_every_turn(const Loop& loop) {
  return loop.thread.attends_every_turn || loop.turns.allowed_ns > 0;
}

class Cycle {
 public:
  Cycle(Loop& loop, const RunLimits& limits, const Waiter* nested_for)
      : loop_(loop), inbox_(loop.inbox()), limits_(limits), nested_for_(nested_for) {}

  int run_on_this_stack();

 private:
  static constexpr int go_on = 2;

  int run();
  int status_of_run();
  int rest();
  bool find_runnable();
  void run_ready();

  Loop& loop_;
  Inbox& inbox_;
  RunLimits limits_;
  const Waiter* nested_for_;
  bool owes_stop_ = false;
  bool owes_pause_ = false;
};

int Cycle::run_on_this_stack() {
  const BusyThread busy;
  Loop* const outer = std::exchange(running_loop, &loop_);
  ThreadState& thread = loop_.thread;
  ThreadState enclosing = thread;
  thread.error_number = &errno;
  thread.exceptions = &ExceptionState::of_this_thread();
  thread.sanitized = sanitizers::any();
  thread.own_stack.tsan_fiber = sanitizers::current_fiber();
  if (nested_for_ == nullptr) {
    thread.fp_control = substrates::FpControl::current();
    thread.only_cancelled = limits_.only_cancelled;
    thread.attends_every_turn =
        thread.sanitized || limits_.only_cancelled || limits_.until != never;
  }
  // At every switch the thread has no exception in flight: whoever has one puts it aside first.
  const ExceptionState callers = std::exchange(*thread.exceptions, {});
  const int callers_errno = errno;

  const int status =
      with_thread_context(loop_, [](void* self) { return static_cast<Cycle*>(self)->run(); }, this);

  if (owes_stop_) loop_.stop();
  if (owes_pause_) loop_.pause();
  if (status != XTC_E_IO) errno = callers_errno;
  *thread.exceptions = callers;
  enclosing.search_hint = thread.search_hint;
  if (nested_for_ != nullptr) thread = enclosing;
  running_loop = outer;
  return status;
}

int Cycle::status_of_run() {
  if (inbox_.is_inherited) return XTC_E_INVAL;
  if (nested_for_ != nullptr) {
    owes_stop_ |= inbox_.take(Inbox::stop);
    owes_pause_ |= inbox_.take(Inbox::pause);
    return nested_for_->is_woken() ? XTC_OK : go_on;
  }
  if (inbox_.take(Inbox::stop)) return XTC_E_AGAIN;
  const bool pauses =
      inbox_.take(Inbox::pause) || (limits_.until != never && now() >= limits_.until);
  return pauses ? Runner::paused : go_on;
}

int Cycle::run() {
  for (;;) {
    inbox_.take(Inbox::nudge);
    do_remote_work(loop_);
    if (const int status = status_of_run(); status != go_on) return status;
    if (nested_for_ != nullptr && awaits_nested_task(loop_, *nested_for_)) return XTC_E_DEADLK;
    if (loop_.coordinator() != nullptr) loop_.coordinator()->supply(loop_);
    shrink_when_due(loop_);

    if (!find_runnable()) {
      if (const int status = rest(); status != go_on) return status;
    } else if (const int status = loop_.events.poll_if_due(); status < 0) {
      return status;
    }

    do_remote_work(loop_);
    fire_timers(loop_, !loop_.thread.only_cancelled);
    if (const int status = status_of_run(); status != go_on) return status;
    run_ready();
  }
}

int Cycle::rest() {
  Coordinator* const coordinator = loop_.coordinator();
  const bool stuck = loop_.timers.queue.empty() && loop_.counts.open_waits == 0;
  if (stuck && coordinator == nullptr) return loop_.counts.live() == 0 ? XTC_OK : XTC_E_DEADLK;

  Deadline deadline = std::min(next_deadline(loop_), limits_.until);
  int status = XTC_OK;
  if ((deadline != never && deadline <= now()) || loop_.events.spin(deadline)) {
    status = loop_.events.poll_if_due();
  } else if (coordinator == nullptr) {
    status = loop_.events.sleep(deadline);
  } else {
    const Coordinator::Rest rest = coordinator->begin_rest(loop_, stuck, deadline);
    if (rest == Coordinator::Rest::sleep) status = loop_.events.sleep(deadline);
    if (rest == Coordinator::Rest::deadlock) status = XTC_E_DEADLK;
    coordinator->end_rest();
  }
  return status < 0 ? status : go_on;
}

// Whether a task may run, which is then at the front.
bool Cycle::find_runnable() {
  RunQueue& ready = loop_.ready;
  if (!loop_.thread.only_cancelled) return !ready.empty();
  for (std::size_t left = ready.size(); left != 0; --left) {
    if (ready.front().cancel_requested) return true;
    ready.rotate(ready.front());
  }
  return false;
}

void Cycle::run_ready() {
  if (loop_.depth_first.is_slice_over()) end_depth_first_slice(loop_);
  if (!find_runnable()) return;
  Turns& turns = loop_.turns;
  turns.next_check =
      loop_.ready.position() + (attends_every_turn(loop_) ? 1 : turns_between_checks);
  do {
    Task& task = loop_.ready.front();
    assert(task.state == Task::State::runnable);
    loop_.current = &task;
    if (turns.allowed_ns > 0) turns.started = now();
    if (task.is_fiber()) {
      resume_fiber(loop_, task);
    } else if (nested_for_ != nullptr) [[unlikely]] {
      run_nested_step(loop_, task);
    } else {
      run_step(loop_, task);
    }
    loop_.current = nullptr;
  } while (!loop_.ready.empty() && may_switch(loop_));
}

}  // namespace

int run_cycle(Loop& loop, const RunLimits& limits) {
  prepare_thread();
  return Cycle(loop, limits, nullptr).run_on_this_stack();
}

int run_nested_cycle(Loop& loop, const Waiter& waiter) {
  return Cycle(loop, {}, &waiter).run_on_this_stack();
}

bool renew_turns(Loop& loop) {
  if (attends_every_turn(loop) || needs_attention(loop)) return false;
  if (loop.depth_first.is_slice_over()) [[unlikely]] {
    if (bottom_before_others(loop) != nullptr) return false;
    loop.depth_first.begin_slice();
  }
  loop.turns.next_check = loop.ready.position() + turns_between_checks;
  return true;
}

void shrink_after_run(Loop& loop) {
  if (surplus(loop) > most_spare_between_runs) shrink(loop, most_spare_between_runs);
}

}  // namespace xtc::core
