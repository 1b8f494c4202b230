#include "core/scheduler/event_pump.hpp"

#include <algorithm>
#include <thread>
#include <utility>

namespace xtc::core {
namespace {

// A busy loop polls once it has been through its queue, which batches system calls. A short queue
// goes round until it has had this many turns, and a long one is interrupted after this long.
constexpr RunQueue::Position least_turns_between_polls = 32;
constexpr std::int64_t longest_without_poll = 1'000'000;

// About what a sleep and a wake-up cost, so that spinning in vain at most doubles it.
constexpr std::int64_t longest_spin = 50'000;
constexpr std::int64_t longest_spin_without_yield = 500;

}  // namespace

int EventPump::open(const char* poller, Inbox& inbox) {
  inbox_ = &inbox;
  return Reactor::create(poller, inbox.watcher_bit(), reactor_);
}

bool EventPump::poll_is_due(Deadline time) const {
  const bool ran_enough = ready_.position() - last_poll_position_ >= least_turns_between_polls;
  return (ran_enough && ready_.position() >= next_poll_position_) ||
         time - polled_at_ >= longest_without_poll;
}

int EventPump::poll(std::int64_t timeout) {
  const int status = reactor_->poll(timeout);
  polled_at_ = now();
  last_poll_position_ = ready_.position();
  next_poll_position_ = ready_.end_position();
  return status;
}

int EventPump::sleep(Deadline deadline) {
  inbox_->set_sleeping(true);
  const std::int64_t timeout = deadline == never ? -1 : std::max<Deadline>(deadline - now(), 0);
  const int status = poll(inbox_->is_quiet() ? timeout : 0);
  inbox_->set_sleeping(false);
  return status;
}

// In a conversation with another thread, the answer usually comes sooner than this thread could
// sleep and be woken.
bool EventPump::spin(Deadline deadline) {
  if (!std::exchange(remote_work_is_likely_, false) || !spins_.take_turn()) return false;
  const Deadline start = now();
  const Deadline end = std::min(deadline, start + longest_spin);
  Deadline time = start;
  for (; inbox_->is_quiet() && time < end; time = now()) {
    if (reactor_->has_waits() && (poll(0) < 0 || !ready_.empty())) return !ready_.empty();
    // The other thread may be waiting for this very core.
    if (time - start > longest_spin_without_yield) std::this_thread::yield();
  }
  const bool came = !inbox_->is_quiet();
  spins_.note(came && time - start < longest_spin);
  return came;
}

}  // namespace xtc::core
