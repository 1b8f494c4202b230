// The loop's cycle: run what is ready, then attend to the poller, the inbox and the timers.
#include "core/scheduler/loop.hpp"

#include <algorithm>
#include <cerrno>
#include <thread>
#include <utility>

#include "core/scheduler/fibers/overflow.hpp"
#include "core/scheduler/fibers/switching.hpp"
#include "core/scheduler/mail/routing.hpp"
#include "core/scheduler/tasks/step.hpp"

namespace xtc::core {

#ifdef __ELF__
[[gnu::tls_model("initial-exec")]]
#endif
constinit thread_local Loop* running_loop = nullptr;

namespace {

constexpr std::size_t switches_between_checks = 64;

// A busy loop polls once it has been through its queue, which batches system calls. A long queue
// is interrupted after this long.
constexpr std::int64_t longest_without_poll = 1'000'000;

// About what a sleep and a wake-up cost, so that spinning in vain at most doubles it.
constexpr std::int64_t longest_spin = 50'000;
constexpr std::int64_t longest_spin_without_yield = 500;
constexpr unsigned most_spins_skipped = 1024;

}  // namespace

bool Loop::claim() {
  const std::lock_guard lock(inbox_->mutex);
  if (inbox_->running) return false;
  if (coordinator_ == nullptr && home_thread_ != nullptr && home_thread_ != &running_loop) {
    return false;
  }
  return inbox_->running = true;
}

bool Loop::claim_for_closing() {
  const std::lock_guard lock(inbox_->mutex);
  if (inbox_->running) return false;
  return inbox_->running = inbox_->closing = closing_ = true;
}

void Loop::unclaim() {
  std::unique_lock lock(inbox_->mutex);
  while (inbox_->has_letters()) {
    lock.unlock();
    open_letters();
    lock.lock();
  }
  inbox_->running = false;
}

int Loop::run_claimed() {
  watch_for_overflow();
  Loop* const outer = std::exchange(running_loop, this);
  host.error_number = &errno;
  host.exceptions = &ExceptionState::of_this_thread();
  host.fp_control = substrates::FpControl::current();
  host.sanitized = sanitizers::any();
  host.place.tsan_fiber = sanitizers::current_fiber();
  // At every switch the thread has no exception in flight: whoever has one puts it aside first.
  const ExceptionState callers = std::exchange(*host.exceptions, {});
  const int callers_errno = errno;

  const int status = with_thread_context(*this, [](Loop& loop) { return loop.drive(); });

  if (status != XTC_E_IO) errno = callers_errno;
  *host.exceptions = callers;
  running_loop = outer;
  home_thread_ = started_fibers != 0 ? &running_loop : nullptr;
  return status;
}

void Loop::stop() {
  if (running_loop == this) attend_at_next_switch();
  inbox_->raise(Inbox::stop);
}

int Loop::drive() {
  while (!inbox_->take(Inbox::stop)) {
    inbox_->take(Inbox::nudge);
    open_letters();
    if (coordinator_ != nullptr) coordinator_->supply(*this);
    shrink_when_due();

    int status = XTC_OK;
    if (ready.empty()) {
      const bool stuck = timers.empty() && !reactor_->has_waits() && open_waits == 0;
      if (stuck && coordinator_ == nullptr) return live() == 0 ? XTC_OK : XTC_E_DEADLK;
      status = rest(stuck);
    } else if (reactor_->has_waits() && poll_is_due(now())) {
      status = poll(0);
    }
    if (status < 0) return status;

    open_letters();
    fire_timers();
    if (inbox_->take(Inbox::stop)) break;
    run_ready();
  }
  return XTC_E_AGAIN;
}

void Loop::run_ready() {
  if (ready.empty()) return;
  next_check_ = ready.position() + (watches_every_switch() ? 1 : switches_between_checks);
  do {
    Task& task = ready.front();
    current = &task;
    if (budget.allowed > 0) budget.turn_started = now();
    if (task.is_fiber()) {
      resume_fiber(*this, task);
    } else {
      run_step(*this, task);
    }
    current = nullptr;
  } while (!ready.empty() && may_switch());
}

bool Loop::renew_switches() {
  if (watches_every_switch() || needs_attention()) return false;
  next_check_ = ready.position() + switches_between_checks;
  return true;
}

bool Loop::needs_attention() {
  if (!inbox_->is_quiet() || (coordinator_ != nullptr && coordinator_->has_supply())) return true;
  if (shrink_at_ == never && surplus() > Demand::least_spare) return true;
  const Deadline deadline = std::min(timers.earliest(), shrink_at_);
  if (deadline == never && !reactor_->has_waits()) return false;
  const Deadline time = now();
  return deadline <= time || (reactor_->has_waits() && poll_is_due(time));
}

bool Loop::poll_is_due(Deadline time) const {
  const bool ran_enough = ready.position() - last_poll_position_ >= switches_between_checks / 2;
  return (ran_enough && ready.position() >= next_poll_position_) ||
         time - polled_at_ >= longest_without_poll;
}

int Loop::poll(std::int64_t timeout) {
  const int status = reactor_->poll(timeout);
  polled_at_ = now();
  last_poll_position_ = ready.position();
  next_poll_position_ = ready.end_position();
  return status;
}

int Loop::rest(bool stuck) {
  const Deadline deadline = std::min(timers.earliest(), shrink_at_);
  if ((deadline != never && deadline <= now()) || spin_for_mail(deadline)) {
    return reactor_->has_waits() && poll_is_due(now()) ? poll(0) : XTC_OK;
  }
  if (coordinator_ != nullptr && !coordinator_->begin_rest(*this, stuck)) return XTC_OK;
  inbox_->set_sleeping(true);
  const std::int64_t timeout = deadline == never ? -1 : std::max<Deadline>(deadline - now(), 0);
  const int status = poll(inbox_->is_quiet() ? timeout : 0);
  inbox_->set_sleeping(false);
  if (coordinator_ != nullptr) coordinator_->end_rest(*this);
  return status;
}

// In a conversation with another thread, the next letter usually comes sooner than this thread
// could sleep and be woken. Each spin in vain doubles the number that are then skipped.
bool Loop::spin_for_mail(Deadline deadline) {
  if (!std::exchange(mail_is_likely_, false)) return false;
  if (spins_to_skip_ > 0) {
    --spins_to_skip_;
    return false;
  }
  const Deadline start = now();
  const Deadline end = std::min(deadline, start + longest_spin);
  Deadline time = start;
  for (; inbox_->is_quiet() && time < end; time = now()) {
    if (reactor_->has_waits() && (poll(0) < 0 || !ready.empty())) return !ready.empty();
    // The other thread may be waiting for this very core.
    if (time - start > longest_spin_without_yield) std::this_thread::yield();
  }
  const bool came = !inbox_->is_quiet();
  spin_backoff_ =
      came && time - start < longest_spin ? 0 : std::min(spin_backoff_ * 2 + 1, most_spins_skipped);
  spins_to_skip_ = spin_backoff_ / 2;
  return came;
}

void Loop::open_letters() {
  if (!inbox_->has_letters()) return;
  mail_is_likely_ = true;
  for (Letter* letter = inbox_->take_letters(); letter != nullptr;) {
    Letter& first = *std::exchange(letter, letter->next);
    Task* task = find(first.to);
    if (Letter* reply = first.open(first, task != nullptr ? this : nullptr, task)) post(*reply);
  }
}

void Loop::fire_timers() {
  if (timers.empty()) return;
  const Deadline time = now();
  while (TimerNode* node = timers.first_due(time)) {
    if (node->kind == TimerNode::Kind::task) {
      auto& task = static_cast<Task&>(*node);
      timers.remove(task);
      if (task.wake == Wake::none) task.wake = Wake::timed_out;
      unpark(task);
      woken_sleepers_end_ = ready.end_position();
      continue;
    }
    // A callback must not overtake the sleepers that were due before it.
    if (ready.position() < woken_sleepers_end_) return;
    const Callback callback = static_cast<Callback&>(*node);
    cancel_timer(static_cast<Callback&>(*node));
    call_contained("a timer's callback", [&] { callback.function(callback.user); });
    if (inbox_->is_raised(Inbox::stop)) return;
  }
}

}  // namespace xtc::core
