// The waits whose source is a reactor.
#pragma once

#include "core/io/socket.hpp"
#include "core/reactor/reactor.hpp"
#include "core/scheduler/wait/wait.hpp"

namespace xtc::core {

class DescriptorWait : public Wait, Readiness {
 public:
  static constexpr unsigned cost = Turns::wait_with_system_call;

  void withdraw() override {
    if (Readiness::linked()) reactor_->disarm(*this);
  }

 protected:
  // For enlist. Readiness ends the wait with `retry`.
  int watch(const OpenFile& file, std::uint32_t wanted);
  // The same where nothing will say when to try again.
  int nap(int number);
  std::uint32_t events() const { return revents; }

 private:
  Reactor* reactor_ = nullptr;
};

// Only waits, and tells the XTC_IO_* events that it saw.
class EventsWait final : public DescriptorWait {
 public:
  EventsWait(int number, std::uint32_t wanted, std::uint32_t* out) : out_(out), wanted_(wanted) {
    file_.fd = number;
  }

  int attempt(bool will_wait) override;
  int enlist() override { return watch(file_, wanted_); }

 private:
  OpenFile file_;
  std::uint32_t* out_;
  std::uint32_t wanted_;
};

// The events that a descriptor has now, by a poll of the running loop.
int probe_events(int fd, std::uint32_t interest, std::uint32_t& events);

}  // namespace xtc::core
