// Linux epoll. An owned descriptor stays registered, level-triggered, so waiting on it again costs
// no system call. Any other is one-shot: epoll keys on the open file, so after a plain close a
// registration that a duplicate keeps alive could never be removed, and would fire for ever.
#include <linux/time_types.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>

#include <array>
#include <span>

#include "core/poller/backends.hpp"
#include "core/poller/posix.hpp"

namespace xtc::core {
namespace {

// Descriptors are never negative, which leaves this bit of a packed token free.
constexpr uint64_t owned_bit = uint64_t{1} << 31;
constexpr uint64_t wakeup_token = UINT64_MAX;

// epoll's bits are the same on every architecture, while sparc64 has its own POLLRDHUP.
uint32_t to_epoll_mask(uint32_t interest) {
  return ((interest & io_readable) != 0 ? EPOLLIN | EPOLLRDHUP : 0) |
         ((interest & io_writable) != 0 ? uint32_t{EPOLLOUT} : 0);
}

uint32_t from_epoll_mask(uint32_t mask) {
  return from_poll_mask(mask & (EPOLLIN | EPOLLOUT | EPOLLHUP | EPOLLERR)) |
         ((mask & EPOLLRDHUP) != 0 ? io_read_ended : 0);
}

class EpollPoller final : public Poller {
 public:
  explicit EpollPoller(Listener& listener) : listener_(listener) {}

  int open() {
    epoll_ = UniqueFd(epoll_create1(EPOLL_CLOEXEC));
    if (!epoll_) return open_failure();
    wakeup_ = UniqueFd(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
    // Each write to an eventfd is a new edge, so it never has to be read.
    if (!wakeup_ || !control(EPOLL_CTL_ADD, wakeup_.get(), EPOLLIN | EPOLLET, wakeup_token)) {
      return open_failure();
    }
    return XTC_OK;
  }

  int change(const Watch& from, const Watch& to) override {
    const int fd = to.token.fd;
    if (to.interest == 0) {
      control(EPOLL_CTL_DEL, fd, 0, 0);
      return XTC_OK;
    }
    const uint32_t mask = to_epoll_mask(to.interest) | (to.owned ? 0 : uint32_t{EPOLLONESHOT});
    const uint64_t data = to.token.packed() | (to.owned ? owned_bit : 0);
    // A spent one-shot is still registered, unless the number has been closed and reused.
    const bool likely_new = to.owned && from.interest == 0;
    if (control(likely_new ? EPOLL_CTL_ADD : EPOLL_CTL_MOD, fd, mask, data)) return XTC_OK;
    if ((errno == ENOENT || errno == EEXIST) &&
        control(likely_new ? EPOLL_CTL_MOD : EPOLL_CTL_ADD, fd, mask, data)) {
      return XTC_OK;
    }
    return errno == EPERM ? always_ready : XTC_E_IO;
  }

  int wait(int64_t timeout_ns) override {
    const int count = timeout_ns > 0 ? collect_within(timeout_ns) : collect(timeout_ns < 0);
    if (count < 0) return wait_failure();
    for (const epoll_event& event : std::span(events_).first(count)) {
      const uint64_t data = event.data.u64;
      if (data == wakeup_token) continue;
      listener_.on_event(Token::unpack(data & ~owned_bit), from_epoll_mask(event.events),
                         (data & owned_bit) != 0 ? Afterwards::still_watched : Afterwards::spent);
    }
    return XTC_OK;
  }

  void wakeup() override { eventfd_write(wakeup_.get(), 1); }

  void before_close(int fd) override { control(EPOLL_CTL_DEL, fd, 0, 0); }
  void after_close(const Watch& /*from*/, const Watch& /*to*/) override {}

 private:
  bool control(int operation, int fd, uint32_t mask, uint64_t data) {
    epoll_event event{};
    event.events = mask;
    event.data.u64 = data;
    return epoll_ctl(epoll_.get(), operation, fd, &event) == 0;
  }

  int collect(bool block) {
    return epoll_wait(epoll_.get(), events_.data(), batch_size, block ? -1 : 0);
  }

  // epoll_wait counts in milliseconds. epoll_pwait2 is exact, but came in Linux 5.11, and
  // emulators and sandboxes refuse it.
  int collect_within(int64_t timeout_ns) {
#ifdef SYS_epoll_pwait2
    if (has_pwait2_) {
      const auto time = to_timespec<__kernel_timespec>(timeout_ns);
      const long count =
          syscall(SYS_epoll_pwait2, epoll_.get(), events_.data(), batch_size, &time, nullptr, 0);
      if (count >= 0 || (errno != ENOSYS && errno != EPERM)) return static_cast<int>(count);
      has_pwait2_ = false;
    }
#endif
    pollfd self{epoll_.get(), POLLIN, 0};
    const int ready = poll_for(&self, 1, timeout_ns);
    return ready > 0 ? collect(false) : ready;
  }

  Listener& listener_;
  UniqueFd epoll_;
  UniqueFd wakeup_;
  bool has_pwait2_ = true;
  std::array<epoll_event, batch_size> events_;
};

}  // namespace

int open_epoll(Poller::Listener& listener, std::unique_ptr<Poller>& out) {
  return open_as<EpollPoller>(listener, out);
}

}  // namespace xtc::core
