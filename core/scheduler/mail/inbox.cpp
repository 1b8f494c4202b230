#include "core/scheduler/mail/inbox.hpp"

#include <new>
#include <thread>
#include <utility>

#include "core/base/sanitizers.hpp"
#include "core/reactor/reactor.hpp"

namespace xtc::core {
namespace {

std::mutex closed_mutex;
Inbox* closed = nullptr;

}  // namespace

Inbox* Inbox::open(Loop* loop, Reactor* reactor, Runner& runner) {
  Inbox* inbox = nullptr;
  {
    const std::lock_guard lock(closed_mutex);
    inbox =
        closed != nullptr ? std::exchange(closed, closed->next_closed_) : new (std::nothrow) Inbox;
  }
  if (inbox == nullptr) return nullptr;
  const std::lock_guard lock(inbox->mutex);
  inbox->loop = loop;
  inbox->runner = &runner;
  inbox->running = inbox->closing = false;
  inbox->reactor_ = reactor;
  inbox->signals_ = 0;
  return inbox;
}

void Inbox::close() {
  // Whoever stopped the loop may not have left the reactor yet.
  while (raising_.load() != 0) std::this_thread::yield();
  const std::lock_guard lock(closed_mutex);
  next_closed_ = std::exchange(closed, this);
}

void Inbox::push(Letter& letter) {
  Letter* newest = nullptr;
  do {
    letter.next = newest;
    sanitizers::release(this);
  } while (!letters_.compare_exchange_weak(newest, &letter));
  wake_owner();
}

void Inbox::raise(Signal signal) {
  ++raising_;
  signals_.fetch_or(signal);
  wake_owner();
  --raising_;
}

Letter* Inbox::take_letters() {
  Letter* letter = letters_.exchange(nullptr);
  sanitizers::acquire(this);
  Letter* oldest = nullptr;
  while (letter != nullptr) {
    Letter* const older = std::exchange(letter->next, oldest);
    oldest = std::exchange(letter, older);
  }
  return oldest;
}

void Inbox::wake_owner() {
  if (sleeping_.load() != 0 && sleeping_.exchange(0) != 0) reactor_->wakeup();
}

}  // namespace xtc::core
