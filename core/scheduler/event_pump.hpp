// When a loop asks its poller for events, and how it waits when it has nothing to run.
#pragma once

#include <cstdint>
#include <memory>

#include "core/base/clock.hpp"
#include "core/reactor/reactor.hpp"
#include "core/scheduler/remote/inbox.hpp"
#include "core/scheduler/run_queue.hpp"

namespace xtc::core {

class EventPump {
 public:
  explicit EventPump(const RunQueue& ready) : ready_(ready) {}
  int open(const char* poller, Inbox& inbox);

  Reactor& reactor() const { return *reactor_; }

  // For a busy loop.
  bool poll_is_due(Deadline time) const;
  int poll_if_due() { return reactor_->has_waits() && poll_is_due(now()) ? poll(0) : XTC_OK; }

  // For an idle one. `spin` is true if there is work by its end. `sleep` may return early.
  bool spin(Deadline deadline);
  int sleep(Deadline deadline);

  // The loop is in a conversation with another thread.
  void expect_remote_work() { remote_work_is_likely_ = true; }

 private:
  int poll(std::int64_t timeout);

  const RunQueue& ready_;
  Inbox* inbox_ = nullptr;
  std::unique_ptr<Reactor> reactor_;

  Deadline polled_at_ = 0;
  RunQueue::Position last_poll_position_ = 0;
  RunQueue::Position next_poll_position_ = 0;

  bool remote_work_is_likely_ = false;
  SpinHistory spins_;
};

}  // namespace xtc::core
