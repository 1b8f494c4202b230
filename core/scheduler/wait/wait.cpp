#include "core/scheduler/wait/wait.hpp"

#include <mutex>

#include "core/scheduler/remote/routing.hpp"
#include "core/scheduler/wait/thread_parker.hpp"

namespace xtc::core {

void Waiter::fail(int error) {
  failure_ = static_cast<std::int8_t>(error);
  give_up();
  loop_->unpark(*task_);
}

[[gnu::noinline]] void Waiter::wake_from_outside() {
  if (thread_ != nullptr) return thread_->wake(*this);
  Inbox& inbox = loop_->inbox();
  const std::lock_guard lock(inbox);
  if (inbox.is_inherited) return;
  if (!inbox.is_running) return wake_as_owner();
  run = [](RemoteCall& call, WakeList&) { static_cast<Waiter&>(call).wake_as_owner(); };
  inbox.post(*this);
}

// A source on another thread has claimed the waiter, and is a few instructions from waking it.
[[gnu::noinline]] void Waiter::await_wake() {
  for (Backoff backoff; !is_woken(); backoff.pause()) {
    if (loop_ != nullptr) do_remote_work(*loop_);
  }
}

}  // namespace xtc::core
