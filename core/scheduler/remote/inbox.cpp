#include "core/scheduler/remote/inbox.hpp"

#include <algorithm>
#include <memory>
#include <mutex>
#include <new>
#include <utility>

#include "core/base/lifetime.hpp"
#include "core/scheduler/loop.hpp"

namespace xtc::core {
namespace {

constexpr std::size_t least_requests = 64;

// Global::inboxes guards these two.
Inbox* closed_inboxes = nullptr;
unsigned inboxes_made = 0;

bool reserve(std::vector<Request>& requests, std::size_t room) try {
  requests.reserve(room);
  return true;
} catch (const std::bad_alloc&) {
  return false;
}

}  // namespace

Inbox* Inbox::open() {
  [[maybe_unused]] static const bool watches_forks = after_fork_in_child(disown_all);
  const std::lock_guard lock(global_lock(Global::inboxes));
  if (closed_inboxes != nullptr) return std::exchange(closed_inboxes, closed_inboxes->next_closed_);

  std::unique_ptr<Inbox> inbox(new (std::nothrow) Inbox);
  if (!inbox || !reserve(inbox->requests_, least_requests)) return nullptr;
  inbox->watcher_bit_ = 1U << inboxes_made++ % 32;
  inbox->older_ = first();
  newest_.store(inbox.get(), std::memory_order_release);
  return inbox.release();
}

void Inbox::close() {
  {
    const std::lock_guard lock(*this);
    assert(calls.empty() && arrivals.empty() && waiting_threads.empty());
    is_running = is_closing = is_claimed = lost_requests_ = false;
    requests_.clear();
    // Whoever stopped the loop may not have left its reactor yet.
    for (Backoff backoff; waking_.load() != 0;) backoff.pause();
    loop = nullptr;
    runner = nullptr;
    signals_ = 0;
  }
  const std::lock_guard lock(global_lock(Global::inboxes));
  next_closed_ = std::exchange(closed_inboxes, this);
}

// The child shares each poller with its parent, and has none of the threads.
void Inbox::disown_all() {
  if (running_loop != nullptr) running_loop->turns.attend_at_next();
  running_loop = nullptr;
  closed_inboxes = nullptr;
  for (Inbox* inbox = first(); inbox != nullptr; inbox = inbox->next()) {
    inbox->is_inherited = true;
    inbox->must_wake_ = false;
    inbox->sleeping_ = 0;
    inbox->signals_ = stop;
    inbox->lock_.unlock();
  }
}

void Inbox::unlock() {
  if (!std::exchange(must_wake_, false)) return lock_.unlock();
  ++waking_;
  lock_.unlock();
  loop->events.reactor().wakeup();
  --waking_;
}

void Inbox::announce_work() {
  assert(is_running);
  signals_.fetch_or(work);
  if (sleeping_.load() != 0 && sleeping_.exchange(0) != 0) must_wake_ = true;
  if (current_loop() != nullptr) current_loop()->events.expect_remote_work();
}

void Inbox::post(RemoteCall& call) {
  calls.push(call);
  announce_work();
}

void Inbox::post(Request request) {
  if (requests_.size() < requests_.capacity()) {
    requests_.push_back(request);
  } else {
    lost_requests_ = true;
  }
  announce_work();
}

void Inbox::post(Task& arrival) {
  arrivals.push(arrival);
  new_fibers += arrival.is_fiber();
  announce_work();
}

void Inbox::raise(Signal signal) {
  ++waking_;
  signals_.fetch_or(signal);
  if (sleeping_.load() != 0 && sleeping_.exchange(0) != 0) loop->events.reactor().wakeup();
  --waking_;
}

bool Inbox::run_requests() {
  for (const Request& request : requests_) request.run(*loop, request.subject);
  requests_.clear();
  if (!std::exchange(lost_requests_, false)) return true;
  reserve(requests_, 4 * requests_.capacity());  // so that looking at everything stays rare
  return false;
}

}  // namespace xtc::core
