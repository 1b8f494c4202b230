// Linux io_uring. A watch is a one-shot poll request, submitted with the next wait.
#include <fcntl.h>
#include <sys/eventfd.h>

#include <vector>

#include "core/memory/valgrind.hpp"
#include "core/poller/backends.hpp"
#include "core/poller/io_uring/instance.hpp"
#include "core/poller/posix.hpp"

namespace xtc::core {
namespace {

using uring::Completion;
using uring::Label;

class UringPoller final : public Poller, uring::Instance::Client {
 public:
  explicit UringPoller(Listener& listener) : listener_(listener) {}

  int open() {
    const int status = ring_.open();
    if (status != XTC_OK) return status;
    wakeup_ = UniqueFd(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
    return wakeup_ ? XTC_OK : open_failure();
  }

  int change(const Watch& /*from*/, const Watch& to) override {
    const int fd = to.token.fd;
    ring_.claim();
    withdraw(fd);
    if (to.interest == 0) return XTC_OK;
    if (!to.owned && fcntl(fd, F_GETFD) < 0) return XTC_E_IO;
    if (static_cast<size_t>(fd) >= polls_.size()) polls_.resize(fd + size_t{1});
    // Room for the report is made now, while a failure can still be returned.
    const size_t most_reports = reports_.size() + active_ + 1;
    if (most_reports > reports_.capacity()) reports_.reserve(2 * most_reports);
    polls_[fd] = {to.token.serial, to.interest, 0};
    ++active_;
    submit(fd, Shots::one);
    return XTC_OK;
  }

  // Flattened, since each frame above a system call costs a missed return.
  [[gnu::flatten]] int wait(int64_t timeout_ns) override {
    ring_.claim();
    if (!std::exchange(watching_wakeup_, true)) {
      // Each write to an eventfd is a new edge, so it never has to be read.
      ring_.submit(wakeup_label(), [this](io_uring_sqe* sqe) {
        io_uring_prep_poll_multishot(sqe, wakeup_.get(), POLLIN);
      });
    }
    const int status = ring_.pump(interrupted_ ? 0 : timeout_ns);
    interrupted_ = false;
    deliver();
    return status;
  }

  void wakeup() override { eventfd_write(wakeup_.get(), 1); }

 private:
  enum class Shots { one, many };

  struct Poll {
    uint32_t serial = 0;
    uint32_t interest = 0;  // 0 unless the kernel has a request.
    uint32_t events = 0;
  };

  struct Report {
    Token token;
    uint32_t events;
  };

  static Label wakeup_label() { return {Label::other, 0, 1}; }
  Label label(int fd) const { return {Label::poll, fd, polls_[fd].serial}; }

  void submit(int fd, Shots shots) {
    ring_.submit(label(fd), [&](io_uring_sqe* sqe) {
      io_uring_prep_poll_add(sqe, fd, to_poll_mask(polls_[fd].interest));
      if (shots == Shots::many) sqe->len = IORING_POLL_ADD_MULTI;
    });
  }

  // A request keeps its file open, so it has to be gone before the caller closes the descriptor:
  // or the peer would not see the end.
  void withdraw(int fd) {
    if (static_cast<size_t>(fd) >= polls_.size() || polls_[fd].interest == 0) return;
    withdrawing_ = fd;
    ring_.cancel(label(fd));
    ring_.pump_while([&] { return polls_[fd].interest != 0; });
    withdrawing_ = -1;
  }

  [[gnu::noinline]] void on_completion(const Completion& completion) override {
    interrupted_ = true;
    if (completion.label.kind == Label::poll) {
      on_polled(completion);
    } else if (completion.label.serial == wakeup_label().serial) {
      watching_wakeup_ = !completion.is_last();
    }
  }

  void on_polled(const Completion& completion) {
    const int fd = completion.label.fd;
    Poll& poll = polls_[fd];
    uint32_t events = 0;
    if (completion.result != -ECANCELED) {
      events = completion.result < 0 ? io_failed : from_poll_mask(completion.result);
    }
    // The kernel reports a half-closed socket even to a writer. One-shot requests would then spin,
    // so that writer gets a multishot one, which completes only when something changes.
    const bool is_unwanted = events == io_read_ended && (poll.interest & io_readable) == 0;
    if (!is_unwanted) poll.events |= events;

    if (!completion.is_last()) {
      if (poll.events != 0) ring_.cancel(label(fd));
    } else if (is_unwanted && poll.events == 0 && fd != withdrawing_) {
      submit(fd, Shots::many);
    } else {
      finish(fd);
    }
  }

  void finish(int fd) {
    Poll& poll = polls_[fd];
    poll.interest = 0;
    --active_;
    if (fd != withdrawing_) reports_.push_back({{fd, poll.serial}, poll.events});
  }

  // A report of no events makes the listener watch again.
  [[gnu::noinline]] void on_replaced() override {
    watching_wakeup_ = false;
    interrupted_ = true;
    for (size_t fd = 0; fd < polls_.size(); ++fd) {
      if (polls_[fd].interest != 0) finish(static_cast<int>(fd));
    }
  }

  // The listener may change watches, and so add reports.
  void deliver() {
    size_t next = 0;
    while (next < reports_.size()) {
      const Report report = reports_[next++];
      listener_.on_event(report.token, report.events, Afterwards::spent);
    }
    reports_.clear();
  }

  Listener& listener_;
  uring::Instance ring_{*this};
  UniqueFd wakeup_;
  std::vector<Poll> polls_;      // By descriptor.
  std::vector<Report> reports_;  // Completions also arrive outside wait(), and are kept for it.
  size_t active_ = 0;
  int withdrawing_ = -1;
  bool watching_wakeup_ = false;
  // Something has happened since the last wait, so the next must not block.
  bool interrupted_ = false;
};

}  // namespace

int open_io_uring(Poller::Listener& listener, std::unique_ptr<Poller>& out) {
  // Valgrind 3.19 stops every thread while one waits in the ring.
  if (valgrind::running()) return XTC_E_NOSYS;
  return open_as<UringPoller>(listener, out);
}

}  // namespace xtc::core
