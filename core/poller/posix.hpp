// What the POSIX back ends share.
#pragma once

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <ctime>
#include <utility>

#include "core/poller/poller.hpp"
#include "xtc.h"

namespace xtc::core {

// How many events one wait takes from the kernel. The array lives in the poller, not on a stack.
inline constexpr int batch_size = 256;

#ifdef POLLRDHUP
inline constexpr uint32_t poll_read_ended = POLLRDHUP;
#else
inline constexpr uint32_t poll_read_ended = 0;
#endif

class UniqueFd {
 public:
  explicit UniqueFd(int fd = -1) : fd_(fd) {}
  UniqueFd(UniqueFd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  UniqueFd& operator=(UniqueFd&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~UniqueFd() {
    if (fd_ < 0) return;
    const int error = errno;
    ::close(fd_);
    errno = error;
  }

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_;
};

// The status for a failure to make one of a poller's own descriptors.
inline int open_failure() {
  if (errno == EMFILE || errno == ENFILE) return XTC_E_RESOURCE;
  return errno == ENOMEM ? XTC_E_NOMEM : XTC_E_NOSYS;
}

// The status for a failed wait: a signal only ends it early.
inline int wait_failure() { return errno == EINTR ? XTC_OK : XTC_E_IO; }

// A wait may end early, so a day is long enough, and it fits every system's time types.
inline constexpr int64_t longest_wait_ns = int64_t{86'400} * 1'000'000'000;

template <class Timespec = timespec>
Timespec to_timespec(int64_t timeout_ns) {
  const int64_t ns = timeout_ns < 0 ? longest_wait_ns : std::min(timeout_ns, longest_wait_ns);
  Timespec time{};
  time.tv_sec = static_cast<decltype(time.tv_sec)>(ns / 1'000'000'000);
  time.tv_nsec = static_cast<decltype(time.tv_nsec)>(ns % 1'000'000'000);
  return time;
}

// poll() with a timeout in nanoseconds.
inline int poll_for(pollfd* fds, nfds_t count, int64_t timeout_ns) {
  const timespec time = to_timespec(timeout_ns);
#ifdef __APPLE__
  // There is no ppoll: wait the whole milliseconds, and sleep through a last fraction of one.
  const int ms = static_cast<int>(time.tv_sec * 1000 + time.tv_nsec / 1'000'000);
  const int ready = ::poll(fds, count, ms);
  if (ready == 0 && ms == 0 && timeout_ns > 0) nanosleep(&time, nullptr);
  return ready;
#else
  return ppoll(fds, count, timeout_ns < 0 ? nullptr : &time, nullptr);
#endif
}

inline uint32_t to_poll_mask(uint32_t interest) {
  return ((interest & io_readable) != 0 ? POLLIN | poll_read_ended : 0) |
         ((interest & io_writable) != 0 ? POLLOUT : 0);
}

inline uint32_t from_poll_mask(uint32_t mask) {
  return ((mask & POLLIN) != 0 ? io_readable : 0) | ((mask & POLLOUT) != 0 ? io_writable : 0) |
         ((mask & poll_read_ended) != 0 ? io_read_ended : 0) |
         ((mask & POLLHUP) != 0 ? io_read_ended | io_write_ended : 0) |
         ((mask & (POLLERR | POLLNVAL)) != 0 ? io_failed : 0);
}

}  // namespace xtc::core
