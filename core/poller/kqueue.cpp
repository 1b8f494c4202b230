// FreeBSD and macOS kqueue. Reading and writing are separate filters, both level-triggered. Closing
// a descriptor removes its filters, so even one that we do not own can stay registered.
#include <fcntl.h>
#include <sys/event.h>
#include <sys/stat.h>

#include <array>
#include <span>

#include "core/poller/backends.hpp"
#include "core/poller/posix.hpp"

namespace xtc::core {
namespace {

// The struct shares its name with the function.
using Event = struct kevent;

Event make_event(int ident, int filter, int flags, uint32_t fflags, uintptr_t serial) {
  Event event{};
  EV_SET(&event, static_cast<uintptr_t>(ident), static_cast<short>(filter),
         static_cast<unsigned short>(flags), fflags, 0, reinterpret_cast<void*>(serial));
  return event;
}

uint32_t events_of(const Event& event) {
  const bool reading = event.filter == EVFILT_READ;
  if ((event.flags & EV_EOF) == 0) return reading ? io_readable : io_writable;
  // With EV_EOF, fflags holds the socket's error.
  return (reading ? io_read_ended : io_write_ended) | (event.fflags != 0 ? io_failed : 0);
}

class KqueuePoller final : public Poller {
 public:
  explicit KqueuePoller(Listener& listener) : listener_(listener) {}

  int open() {
    queue_ = UniqueFd(kqueue());
    if (!queue_ || !apply(make_event(0, EVFILT_USER, EV_ADD | EV_CLEAR, 0, 0))) {
      return open_failure();
    }
    fcntl(queue_.get(), F_SETFD, FD_CLOEXEC);
    return XTC_OK;
  }

  int change(const Watch& from, const Watch& to) override {
    if (to.interest != 0 && (!to.owned || from.interest == 0)) {
      // For a file, the read filter is silent at the end, and the write filter is not supported.
      struct stat file{};
      if (fstat(to.token.fd, &file) != 0) return XTC_E_IO;
      if (S_ISREG(file.st_mode) || S_ISDIR(file.st_mode)) return always_ready;
    }
    int status = change_filter(EVFILT_READ, io_readable, from, to);
    if (status == XTC_OK) status = change_filter(EVFILT_WRITE, io_writable, from, to);
    if (status != XTC_OK) {
      const int error = errno;
      apply(make_event(to.token.fd, EVFILT_READ, EV_DELETE, 0, 0));
      errno = error;
    }
    return status;
  }

  int wait(int64_t timeout_ns) override {
    const timespec time = to_timespec(timeout_ns);
    const int count = kevent(queue_.get(), nullptr, 0, events_.data(), batch_size,
                             timeout_ns < 0 ? nullptr : &time);
    if (count < 0) return wait_failure();
    for (const Event& event : std::span(events_).first(count)) {
      if (event.filter == EVFILT_USER) continue;
      const auto serial = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(event.udata));
      listener_.on_event({static_cast<int>(event.ident), serial}, events_of(event),
                         Afterwards::still_watched);
    }
    return XTC_OK;
  }

  void wakeup() override { apply(make_event(0, EVFILT_USER, 0, NOTE_TRIGGER, 0)); }

 private:
  // With no room for events, an error comes back in errno and nothing pending is consumed.
  bool apply(const Event& change) {
    return kevent(queue_.get(), &change, 1, nullptr, 0, nullptr) == 0;
  }

  int change_filter(int filter, uint32_t interest, const Watch& from, const Watch& to) {
    const int fd = to.token.fd;
    if ((to.interest & interest) == 0) {
      if ((from.interest & interest) != 0) apply(make_event(fd, filter, EV_DELETE, 0, 0));
      return XTC_OK;
    }
    if (apply(make_event(fd, filter, EV_ADD, 0, to.token.serial))) return XTC_OK;
    // A pipe without a reader, and a device without filters such as /dev/null, never block.
    return errno == EPIPE || errno == ENODEV || errno == EINVAL ? always_ready : XTC_E_IO;
  }

  Listener& listener_;
  UniqueFd queue_;
  std::array<Event, batch_size> events_;
};

}  // namespace

int open_kqueue(Poller::Listener& listener, std::unique_ptr<Poller>& out) {
  return open_as<KqueuePoller>(listener, out);
}

}  // namespace xtc::core
