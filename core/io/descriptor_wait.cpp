#include "core/io/descriptor_wait.hpp"

#include "core/scheduler/wait/step.hpp"
#include "core/scheduler/wait/thread_parker.hpp"
#include "core/system/system.hpp"

namespace xtc::core {
namespace {

int find_watchable(int fd, std::uint32_t interest, OpenFile& out) {
  if (fd < 0 || !Reactor::is_interest(interest) || system::is_ambiguous(fd)) return XTC_E_INVAL;
  return find_descriptor(fd, out);
}

int arm(Reactor& reactor, Readiness& readiness, const OpenFile& file, std::uint32_t interest) {
  readiness.fd = file.fd;
  readiness.incarnation = file.incarnation;
  readiness.interest = interest;
  return reactor.arm(readiness, file.state->is_owned.load(std::memory_order_relaxed));
}

}  // namespace

int DescriptorWait::watch(const OpenFile& file, std::uint32_t wanted) {
  waiter->describe(WaitKind::descriptor, static_cast<std::uintptr_t>(file.fd), true);
  if (waiter->loop() != nullptr) [[likely]] {
    reactor_ = &waiter->loop()->events.reactor();
  } else if (const int failure = waiter->thread()->open_reactor(reactor_); failure != XTC_OK) {
    return failure;
  }
  ready = [](Readiness& readiness) {
    auto& self = static_cast<DescriptorWait&>(readiness);
    if (self.waiter->claim(self)) self.waiter->wake_as_owner();
  };
  const int armed = arm(*reactor_, *this, file, wanted);
  return armed == XTC_OK ? pending : armed;
}

int DescriptorWait::nap(int number) {
  constexpr std::int64_t nap_ns = 1'000'000;
  waiter->describe(WaitKind::descriptor, static_cast<std::uintptr_t>(number), true);
  waiter->retry_by(now() + nap_ns);
  return pending;
}

int EventsWait::attempt(bool /*will_wait*/) {
  if (events() != 0) {
    if (out_ != nullptr) *out_ = events();
    return XTC_OK;
  }
  const int found = file_.state == nullptr ? find_watchable(file_.fd, wanted_, file_) : XTC_OK;
  return found == XTC_OK ? pending : found;
}

int probe_events(int fd, std::uint32_t interest, std::uint32_t& events) {
  Reactor& reactor = current_loop()->events.reactor();
  OpenFile file;
  Readiness readiness;
  readiness.ready = [](Readiness&) {};
  int status = find_watchable(fd, interest, file);
  if (status == XTC_OK) status = arm(reactor, readiness, file, interest);
  if (status != XTC_OK) return status;
  reactor.poll(0);
  reactor.disarm(readiness);
  events = readiness.revents;
  return XTC_OK;
}

}  // namespace xtc::core

using namespace xtc::core;

int xtc_task_park_on_fd(xtc_task_t* self, int fd, uint32_t interest) {
  return park_step_on(self, StepWait::Role::descriptor,
                      make_case<EventsWait>(fd, interest, static_cast<std::uint32_t*>(nullptr)));
}
