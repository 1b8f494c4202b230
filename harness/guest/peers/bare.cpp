// No runtime at all: what the kernel and the language cost by themselves.
#include <sys/epoll.h>

#include <span>

#include "harness/guest/jobs/serve.hpp"
#include "harness/guest/jobs/unwinding.hpp"

namespace xtc::guest {
namespace {

void echo_on_epoll(const std::vector<int>& sockets) {
  const int poller = epoll_create1(0);
  for (const int fd : sockets) {
    epoll_event event{EPOLLIN, {.fd = fd}};
    REQUIRE_OK(epoll_ctl(poller, EPOLL_CTL_ADD, fd, &event));
  }
  serve::Buffer buffer;
  std::array<epoll_event, 256> events;
  for (std::size_t open = sockets.size(); open != 0;) {
    const int count = epoll_wait(poller, events.data(), events.size(), -1);
    REQUIRE(count > 0);
    for (const epoll_event& event : std::span(events).first(count)) {
      const ssize_t size = recv(event.data.fd, buffer.data(), buffer.size(), 0);
      if (size > 0) {
        REQUIRE_EQ(send(event.data.fd, buffer.data(), size, MSG_NOSIGNAL), size);
      } else {
        close(event.data.fd);
        --open;
      }
    }
  }
  close(poller);
}

struct Thrown {};

// A sleeping fiber's handler is three frames from the throw too.
template <int frames>
[[gnu::noinline]] void throw_from_depth() {
  if constexpr (frames == 1) {
    throw Thrown{};
  } else {
    throw_from_depth<frames - 1>();
    asm volatile("");  // no tail call
  }
}

void throw_and_catch(Run& run) {
  constexpr std::uint64_t throws = unwinding::fibers * unwinding::rounds;
  std::uint64_t caught = 0;
  run.start();
  for (std::uint64_t i = 0; i < throws; ++i) {
    try {
      throw_from_depth<3>();
    } catch (const Thrown&) {
      ++caught;
    }
  }
  run.stop(throws);
  REQUIRE_EQ(caught, throws);
}

[[maybe_unused]] const bool added =
    serve::add_all<echo_on_epoll>("bare") &&
    add_workload(whole_run(throw_and_catch, "cancel/sleepers", "bare", "fiber"));

}  // namespace
}  // namespace xtc::guest
