// The poller without a loop.
#include <cctype>
#include <deque>
#include <set>
#include <thread>

#include "harness/guest/checks/io/fixture.hpp"

namespace xtc::guest::io {
namespace {

class Bare {
 public:
  Bare() { REQUIRE_OK(xtc_io_init(&io_)); }
  Bare(const Bare&) = delete;
  Bare& operator=(const Bare&) = delete;
  ~Bare() { REQUIRE_OK(xtc_io_fini(io_)); }

  operator xtc_io_t*() const { return io_; }

  xtc_io_event_t next() const {
    xtc_io_event_t event{};
    int count = 0;
    REQUIRE_OK(xtc_io_poll(io_, &event, 1, no_timeout, &count));
    REQUIRE_EQ(count, 1);
    return event;
  }

  void require_event(const void* tag, uint32_t flags) const {
    const xtc_io_event_t event = next();
    REQUIRE(event.tag == tag);
    REQUIRE_EQ(event.flags, flags);
  }

  void require_silence() const {
    xtc_io_event_t event{};
    int count = 1;
    const int64_t before = xtc_now_ns();
    REQUIRE_EQ(xtc_io_poll(io_, &event, 1, 3 * millisecond, &count), XTC_E_AGAIN);
    REQUIRE_GE(xtc_now_ns() - before, 3 * millisecond);
    REQUIRE_EQ(count, 0);
  }

 private:
  xtc_io_t* io_ = nullptr;
};

CHECK("io/bare-levels", "The bare poller reports a condition for as long as it holds",
      .per_poller = true) {
  Link link(Form::raw);
  const Bare io;
  const int fd = link.ours.fd();
  char tags[2];
  REQUIRE_OK(xtc_io_reg_fd(io, fd, XTC_IO_READABLE, &tags[0]));
  io.require_silence();
  link.theirs.send("x");
  io.require_event(&tags[0], XTC_IO_READABLE);
  io.require_event(&tags[0], XTC_IO_READABLE);
  REQUIRE_EQ(link.ours.receive(), "x");
  io.require_silence();

  REQUIRE_OK(xtc_io_mod_fd(io, fd, XTC_IO_WRITABLE, &tags[1]));
  io.require_event(&tags[1], XTC_IO_WRITABLE);
  REQUIRE_OK(xtc_io_mod_fd(io, fd, XTC_IO_READABLE, &tags[0]));
  io.require_silence();

  REQUIRE_OK(link.theirs.close());
  io.require_event(&tags[0], XTC_IO_READABLE | XTC_IO_HUP);
  REQUIRE_OK(xtc_io_del_fd(io, fd));
  io.require_silence();
}

CHECK("io/bare-turns", "With room for one event, each ready descriptor has its turn",
      .per_poller = true) {
  std::deque<Link> links;
  const Bare io;
  for (int count = 0; count < 5; ++count) {
    Link& link = links.emplace_back(Form::raw);
    REQUIRE_OK(xtc_io_reg_fd(io, link.ours.fd(), XTC_IO_WRITABLE, &link));
  }
  std::set<void*> seen;
  for (int turn = 0; seen.size() < links.size(); ++turn) {
    REQUIRE_LT(turn, 1000);
    seen.insert(io.next().tag);
  }
  // An event that was waiting for room goes with its descriptor.
  io.next();
  for (const Link& link : links) REQUIRE_OK(xtc_io_del_fd(io, link.ours.fd()));
  io.require_silence();
}

CHECK("io/bare-wakeup", "A wake-up from any thread ends the present or the next poll",
      .per_poller = true) {
  const Bare io;
  REQUIRE_OK(xtc_io_wakeup(io));
  REQUIRE_OK(xtc_io_wakeup(io));
  io.require_event(nullptr, XTC_IO_WAKEUP);
  io.require_silence();
  for (int64_t round = 0; round < 50; ++round) {
    std::thread waker([&] {
      xtc_sleep_ns(round * 10'000);
      xtc_io_wakeup(io);
    });
    io.require_event(nullptr, XTC_IO_WAKEUP);
    waker.join();
  }
}

CHECK("io/bare-threads", "The bare poller may be used by one thread after another",
      .per_poller = true) {
  Link link(Form::raw);
  const Bare io;
  REQUIRE_OK(xtc_io_reg_fd(io, link.ours.fd(), XTC_IO_READABLE, &link));
  std::thread([&] { io.require_silence(); }).join();
  link.theirs.send("x");
  io.require_event(&link, XTC_IO_READABLE);
}

CHECK("io/bare-errors", "The bare poller refuses bad arguments", .per_poller = true) {
  const Link link(Form::raw);
  const Bare io;
  const int fd = link.ours.fd();
  const int closed = tcp_socket();
  plain_close(closed);
  REQUIRE_ERRNO(xtc_io_reg_fd(io, closed, XTC_IO_READABLE, nullptr), EBADF);
  REQUIRE_EQ(xtc_io_reg_fd(io, -1, XTC_IO_READABLE, nullptr), XTC_E_INVAL);
  REQUIRE_EQ(xtc_io_reg_fd(io, fd, 0, nullptr), XTC_E_INVAL);
  REQUIRE_EQ(xtc_io_mod_fd(io, fd, XTC_IO_READABLE, nullptr), XTC_E_INVAL);
  REQUIRE_EQ(xtc_io_del_fd(io, fd), XTC_E_INVAL);
  REQUIRE_OK(xtc_io_reg_fd(io, fd, XTC_IO_READABLE, nullptr));
  REQUIRE_EQ(xtc_io_reg_fd(io, fd, XTC_IO_READABLE, nullptr), XTC_E_INVAL);
  xtc_io_event_t event{};
  int count = 0;
  REQUIRE_EQ(xtc_io_poll(io, &event, 0, 0, &count), XTC_E_INVAL);
  REQUIRE_EQ(xtc_io_poll(nullptr, &event, 1, 0, &count), XTC_E_INVAL);
}

CHECK("io/poller-names", "A poller is taken by its name in any case, and never swapped for another",
      .per_poller = true) {
  REQUIRE_EQ(xtc_io_backend_name(), poller());
  std::string shouted = poller();
  for (char& letter : shouted) letter = static_cast<char>(std::toupper(letter));
  xtc_loop_t* loop = nullptr;
  REQUIRE_OK(xtc_loop_init_with(&loop, shouted.c_str()));
  REQUIRE_EQ(xtc_loop_poller(loop), poller());
  REQUIRE_OK(xtc_loop_fini(loop));
  REQUIRE_EQ(xtc_loop_init_with(&loop, "select"), XTC_E_INVAL);
  REQUIRE_EQ(xtc_loop_init_with(&loop, poller() == "iocp" ? "epoll" : "iocp"), XTC_E_NOSYS);
}

}  // namespace
}  // namespace xtc::guest::io
