// POSIX poll(), which works everywhere. Each wait costs in proportion to the descriptors watched.
#include <fcntl.h>

#include <array>
#include <vector>

#include "core/poller/backends.hpp"
#include "core/poller/posix.hpp"

namespace xtc::core {
namespace {

class PollPoller final : public Poller {
 public:
  explicit PollPoller(Listener& listener) : listener_(listener) {}

  int open() {
    int ends[2];
    if (pipe(ends) != 0) return open_failure();
    wakeup_in_ = UniqueFd(ends[0]);
    wakeup_out_ = UniqueFd(ends[1]);
    for (const int end : ends) {
      fcntl(end, F_SETFD, FD_CLOEXEC);
      fcntl(end, F_SETFL, O_NONBLOCK);
    }
    fds_.push_back({wakeup_in_.get(), POLLIN, 0});
    return XTC_OK;
  }

  int change(const Watch& /*from*/, const Watch& to) override {
    const int fd = to.token.fd;
    if (to.interest == 0) {
      remove(fd);
      return XTC_OK;
    }
    if (!to.owned && fcntl(fd, F_GETFD) < 0) return XTC_E_IO;
    if (static_cast<size_t>(fd) >= entries_.size()) entries_.resize(fd + size_t{1});
    Entry& entry = entries_[fd];
    if (entry.position == 0) {
      fds_.push_back({fd, 0, 0});
      entry.position = static_cast<uint32_t>(fds_.size() - 1);
    }
    entry.serial = to.token.serial;
    fds_[entry.position].events = static_cast<short>(to_poll_mask(to.interest));
    fds_[entry.position].revents = 0;
    return XTC_OK;
  }

  int wait(int64_t timeout_ns) override {
    const int ready = poll_for(fds_.data(), static_cast<nfds_t>(fds_.size()), timeout_ns);
    if (ready <= 0) return ready < 0 ? wait_failure() : XTC_OK;
    if (fds_[0].revents != 0) drain_wakeups();
    // A removal moves the last entry into the gap, so the same position is looked at again.
    for (size_t position = 1; position < fds_.size();) {
      const pollfd entry = fds_[position];
      if (entry.revents == 0) {
        ++position;
        continue;
      }
      remove(entry.fd);
      listener_.on_event({entry.fd, entries_[entry.fd].serial},
                         from_poll_mask(static_cast<uint16_t>(entry.revents)), Afterwards::spent);
    }
    return XTC_OK;
  }

  void wakeup() override {
    // A full pipe will end the wait just as well.
    [[maybe_unused]] const ssize_t written = write(wakeup_out_.get(), "", 1);
  }

 private:
  struct Entry {
    uint32_t position = 0;  // In fds_, whose first entry is the wake-up pipe; 0 if absent.
    uint32_t serial = 0;
  };

  void remove(int fd) {
    if (static_cast<size_t>(fd) >= entries_.size() || entries_[fd].position == 0) return;
    const uint32_t position = entries_[fd].position;
    fds_[position] = fds_.back();
    entries_[fds_.back().fd].position = position;
    entries_[fd].position = 0;
    fds_.pop_back();
  }

  void drain_wakeups() {
    std::array<char, 256> bytes;
    while (read(wakeup_in_.get(), bytes.data(), bytes.size()) == std::ssize(bytes)) {
    }
  }

  Listener& listener_;
  UniqueFd wakeup_in_;
  UniqueFd wakeup_out_;
  std::vector<pollfd> fds_;
  std::vector<Entry> entries_;  // By descriptor.
};

}  // namespace

int open_poll(Poller::Listener& listener, std::unique_ptr<Poller>& out) {
  return open_as<PollPoller>(listener, out);
}

}  // namespace xtc::core
