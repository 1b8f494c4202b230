// Closing, hanging up and failing.
#include <climits>

#include "harness/guest/checks/io/fixture.hpp"

namespace xtc::guest::io {
namespace {

CHECK("io/close-wakes", "A close ends every wait on the descriptor with EBADF",
      .per_poller = true) {
  in_each_form([](Form form) {
    Link link(form);
    link.ours.fill();
    const std::string more(beyond_buffers, 'x');
    Task<> first = start([&] { REQUIRE_ERRNO(link.ours.try_read(), EBADF); });
    Task<> second = start([&] { REQUIRE_ERRNO(link.ours.try_read(hour), EBADF); });
    Task<> writer = start([&] { REQUIRE_ERRNO(link.ours.try_write(more), EBADF); });
    Task<> watcher = start([&] {
      uint32_t events = 0;
      REQUIRE_OK(xtc_proc_wait_fd(link.ours.fd(), XTC_IO_READABLE, no_timeout, &events));
      REQUIRE_EQ(events, XTC_IO_HUP | XTC_IO_ERR);
    });
    settle();
    REQUIRE_OK(link.ours.close());
    for (Task<>* task : {&first, &second, &writer, &watcher}) task->get();
  });
}

CHECK("io/close-reaches-peer", "Once a close returns, the poller no longer holds the socket open",
      .per_poller = true) {
  // The loop does not poll meanwhile, so it cannot let go late.
  const auto require_end = [](const End& peer) {
    const int64_t limit = xtc_now_ns() + 5000 * millisecond;
    while (peer.try_read(0) == XTC_E_AGAIN) REQUIRE_LT(xtc_now_ns(), limit);
  };
  in_each_form([&](Form form) {
    const Pair pair = stream_pair();
    End ours(pair.a, form);
    const Task<> reader = start([&] { ours.try_read(); });
    settle();
    REQUIRE_OK(ours.close());
    require_end(End(pair.b, Form::raw));
  });
  stage("after a timeout and a plain close");
  in_fiber([&] {
    const Pair pair = stream_pair();
    uint32_t events = 0;
    REQUIRE_EQ(xtc_proc_wait_fd(pair.a, XTC_IO_READABLE, millisecond, &events), XTC_E_AGAIN);
    plain_close(pair.a);
    require_end(End(pair.b, Form::raw));
  });
}

CHECK("io/number-reused", "A reader whose descriptor was closed never reads its successor",
      .per_poller = true) {
  in_each_form([](Form form) {
    for (const bool woken_already : {false, true}) {
      Link old(form);
      const int number = old.ours.fd();
      Task<> closer = start([&] {
        uint32_t events = 0;
        // Both wake from one event, and this one runs first.
        if (woken_already) {
          REQUIRE_OK(xtc_proc_wait_fd(number, XTC_IO_READABLE, no_timeout, &events));
        } else {
          settle();
        }
        REQUIRE_OK(old.ours.close());
        const Link fresh(form);
        REQUIRE_EQ(fresh.ours.fd(), number);
        plain_send(fresh.theirs.fd(), "new");
        settle();
        REQUIRE_EQ(fresh.ours.receive(), "new");
      });
      Task<> reader = start([&] { REQUIRE_ERRNO(old.ours.try_read(), EBADF); });
      if (woken_already) plain_send(old.theirs.fd(), "old");
      reader.get();
      closer.get();
    }
  });
}

// Leaves whatever a finished wait leaves in the poller.
void wait_once(Pair pair, bool time_out) {
  char byte = 0;
  size_t done = 0;
  const Task<> sender = spawn([&] {
    if (!time_out) plain_send(pair.b, "x");
  });
  REQUIRE_EQ(xtc_read(pair.a, &byte, 1, &done, time_out ? millisecond : no_timeout),
             time_out ? XTC_E_AGAIN : XTC_OK);
}

CHECK("io/plain-close", "After a plain close the number works again, though a duplicate lives on",
      .per_poller = true) {
  in_each_form([](Form form) {
    for (const bool time_out : {false, true}) {
      const Pair old = stream_pair();
      wait_once(old, time_out);
      const End survivor(duplicate(old.a), Form::raw);
      const End old_peer(old.b, Form::raw);
      plain_close(old.a);

      const Link fresh(form);
      REQUIRE_EQ(fresh.ours.fd(), old.a);
      old_peer.send("old");
      uint32_t events = 0;
      REQUIRE_EQ(xtc_proc_wait_fd(old.a, XTC_IO_READABLE, 5 * millisecond, &events), XTC_E_AGAIN);
      Task<> reader = start([&] { REQUIRE_EQ(fresh.ours.receive(), "new"); });
      fresh.theirs.send("new");
      reader.get();
      REQUIRE_EQ(survivor.receive(), "old");
    }
  });
}

CHECK("io/hang-up", "Bytes sent before a hang-up are read before the end of file",
      .per_poller = true) {
  in_each_form([](Form form) {
    for (const Pair pair : {stream_pair(), tcp_pair()}) {
      Link link(form, pair);
      Task<> reader = start([&] { REQUIRE_EQ(link.ours.receive(4), "last"); });
      settle();
      plain_send(link.theirs.fd(), "last words");
      REQUIRE_OK(link.theirs.close());
      reader.get();
      REQUIRE_EQ(link.ours.receive_exactly(6), " words");
      REQUIRE_EQ(link.ours.receive(), "");
      uint32_t events = 0;
      REQUIRE_OK(xtc_proc_wait_fd(link.ours.fd(), XTC_IO_READABLE, no_timeout, &events));
      // POLLRDHUP has another value on sparc64, which QEMU does not translate.
      if (poller() == "poll" && emulated()) events |= XTC_IO_HUP;
      REQUIRE_EQ(events, XTC_IO_READABLE | XTC_IO_HUP);
    }
  });
}

CHECK("io/half-close", "A writer whose peer has only stopped sending waits quietly, then goes on",
      .per_poller = true) {
  in_each_form([](Form form) {
    const Link link(form);
    const size_t backlog = link.ours.fill();
    const std::string more = pattern(beyond_buffers);
    Task<> writer = start([&] { link.ours.send(more); });
    end_sending(link.theirs.fd());
    require_idle();
    link.theirs.receive_exactly(backlog);
    REQUIRE(link.theirs.receive_exactly(more.size()) == more);
    writer.get();
  });
}

CHECK("io/closed-peer", "A write to a closed peer is an error, and raises no signal",
      .per_poller = true) {
  const auto require_broken = [](int status) {
    const int error = errno;
    REQUIRE_EQ(status, XTC_E_IO);
    REQUIRE(error == EPIPE || error == ECONNRESET || error == ECONNABORTED);
  };
  in_each_form([&](Form form) {
    Link link(form);
    link.ours.fill();
    const std::string more(beyond_buffers, 'x');
    Task<> writer = start([&] { require_broken(link.ours.try_write(more)); });
    REQUIRE_OK(link.theirs.close());
    writer.get();
    for (const int64_t timeout : {no_timeout, int64_t{0}}) {
      require_broken(link.ours.try_write("x", timeout));
    }
  });
}

// Asked without the library, since Wine ends every connection in good order first.
bool system_sends_resets() {
  const Pair pair = tcp_pair();
  abort_on_close(pair.b);
  plain_close(pair.b);
  char byte = 0;
  const bool reset = recv(pair.a, &byte, 1, 0) < 0;
  plain_close(pair.a);
  return reset;
}

CHECK("io/reset", "A reset reaches a waiting reader as ECONNRESET", .per_poller = true) {
  if (!system_sends_resets()) skip("this system cannot be made to send a reset");
  in_each_form([](Form form) {
    Link link(form, tcp_pair());
    Task<> reader = start([&] { REQUIRE_ERRNO(link.ours.try_read(), ECONNRESET); });
    settle();
    abort_on_close(link.theirs.fd());
    REQUIRE_OK(link.theirs.close());
    reader.get();
  });
}

CHECK("io/bad-descriptor", "A descriptor that is not open gives EBADF from every call",
      .per_poller = true) {
  in_fiber([] {
    const Bound closed = tcp_listener();
    int nobody = -1;
    // So that the loop has met the number.
    REQUIRE_EQ(xtc_accept(closed.fd, &nobody, millisecond), XTC_E_AGAIN);
    plain_close(closed.fd);
    for (const int fd : {closed.fd, INT_MAX}) {
      char byte = 0;
      size_t done = 0;
      int client = -1;
      uint32_t events = 0;
      xtc_socket_t* socket = nullptr;
      REQUIRE_ERRNO(xtc_read(fd, &byte, 1, &done, no_timeout), EBADF);
      REQUIRE_ERRNO(xtc_write(fd, &byte, 1, &done, no_timeout), EBADF);
      REQUIRE_ERRNO(xtc_accept(fd, &client, no_timeout), EBADF);
      REQUIRE_ERRNO(xtc_connect(fd, closed.address(), sizeof closed.name, no_timeout), EBADF);
      REQUIRE_ERRNO(xtc_proc_wait_fd(fd, XTC_IO_READABLE, no_timeout, &events), EBADF);
      REQUIRE_ERRNO(xtc_socket_adopt(fd, &socket), EBADF);
      REQUIRE_ERRNO(xtc_close(fd), EBADF);
    }
  });
}

CHECK("io/bad-arguments", "Null arguments and closed sockets are refused", .per_poller = true) {
  in_fiber([] {
    Link link(Form::owned);
    const int fd = link.theirs.fd();
    char byte = 0;
    size_t done = 1;
    xtc_socket_t* socket = nullptr;
    REQUIRE_EQ(xtc_read(-1, &byte, 1, &done, 0), XTC_E_INVAL);
    REQUIRE_EQ(done, 0);
    REQUIRE_EQ(xtc_read(fd, nullptr, 1, &done, 0), XTC_E_INVAL);
    REQUIRE_EQ(xtc_read(fd, &byte, 1, nullptr, 0), XTC_E_INVAL);
    REQUIRE_EQ(xtc_write(fd, nullptr, 1, &done, 0), XTC_E_INVAL);
    REQUIRE_EQ(xtc_accept(fd, nullptr, 0), XTC_E_INVAL);
    REQUIRE_EQ(xtc_connect(fd, nullptr, 16, 0), XTC_E_INVAL);
    REQUIRE_EQ(xtc_close(-1), XTC_E_INVAL);
    REQUIRE_EQ(xtc_socket_adopt(fd, nullptr), XTC_E_INVAL);
    REQUIRE_EQ(xtc_socket_listen("no address", 0, &socket), XTC_E_INVAL);
    REQUIRE_EQ(xtc_socket_read(nullptr, &byte, 1, &done, 0), XTC_E_INVAL);
    REQUIRE_EQ(link.ours.read(&byte, 0, done), XTC_E_INVAL);

    REQUIRE_OK(link.ours.close());
    const Link successor(Form::owned);
    REQUIRE_EQ(link.ours.try_read(0), XTC_E_INVAL);
    REQUIRE_EQ(link.ours.try_write("x"), XTC_E_INVAL);
    REQUIRE_EQ(xtc_socket_fd(link.ours.socket()), -1);
    REQUIRE_EQ(link.ours.close(), XTC_E_INVAL);
  });
}

}  // namespace
}  // namespace xtc::guest::io
