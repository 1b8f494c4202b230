// The loop's side of waiting for a descriptor. io/* has the descriptors' own cases.
#include "harness/guest/checks/io/system.hpp"
#include "harness/guest/checks/support.hpp"

namespace xtc::guest {
namespace {

struct Sockets : io::Pair {
  Sockets() : Pair(io::stream_pair()) {}
  ~Sockets() {
    io::plain_close(a);
    io::plain_close(b);
  }
  void make_readable() const { io::plain_send(b, "x"); }
};

std::uint32_t wait_readable(const Sockets& sockets, std::int64_t timeout, int expected = XTC_OK) {
  std::uint32_t events = 0;
  REQUIRE_EQ(xtc_proc_wait_fd(sockets.a, XTC_IO_READABLE, timeout, &events), expected);
  return events;
}

CHECK("loop/descriptor-wakes", "Any fiber can wait for a descriptor, and wakes when it is ready",
      .per_poller = true) {
  const Sockets sockets;
  const Scene scene;
  Log log;
  scene.fiber([&] {
    REQUIRE_EQ(wait_readable(sockets, hour), XTC_IO_READABLE);
    log("woken");
  });
  scene.fiber([&] {
    std::uint32_t events = 0;
    REQUIRE_OK(xtc_proc_wait_fd(sockets.b, XTC_IO_WRITABLE, no_timeout, &events));
    REQUIRE_EQ(events, XTC_IO_WRITABLE);
    REQUIRE_OK(xtc_proc_sleep(millisecond));
    log("sending");
    sockets.make_readable();
  });
  scene.run();
  REQUIRE_EQ(log, "sending woken");
}

CHECK("loop/descriptor-timeout", "A descriptor wait that times out says so in both ways",
      .per_poller = true) {
  const Sockets sockets;
  in_fiber([&] {
    for (const std::int64_t timeout : {std::int64_t{0}, millisecond}) {
      const std::int64_t start = xtc_now_ns();
      REQUIRE_EQ(wait_readable(sockets, timeout, XTC_E_AGAIN), XTC_WAIT_TIMEOUT);
      REQUIRE_GE(xtc_now_ns() - start, timeout);
    }
  });
}

CHECK("loop/descriptor-cancel", "A cancel withdraws a descriptor wait, so the run returns",
      .per_poller = true) {
  const Sockets sockets;
  const Scene scene;
  xtc_task_t* fiber = scene.doomed_fiber([&] { wait_readable(sockets, no_timeout); });
  xtc_task_t* step = scene.step_task([&](xtc_task_t* self) {
    REQUIRE_OK(xtc_task_park_on_fd(self, sockets.a, XTC_IO_READABLE));
    return XTC_TASK_PENDING;
  });
  scene.fiber([&] {
    REQUIRE_OK(xtc_proc_sleep(100 * microsecond));
    REQUIRE_OK(xtc_cancel(fiber));
    REQUIRE_OK(xtc_cancel(step));
  });
  scene.run();
}

CHECK("loop/step-descriptor",
      "A step parked on a descriptor and a timer wakes for the first of them", .per_poller = true) {
  const Sockets sockets;
  const Scene scene;
  Log log;
  scene.step_task([&, steps = 0](xtc_task_t* self) mutable {
    log("step", ++steps);
    if (steps == 3) return XTC_TASK_DONE;
    REQUIRE_OK(xtc_task_park_on_fd(self, sockets.a, XTC_IO_READABLE));
    REQUIRE_OK(xtc_task_park_on_timer(self, steps == 1 ? 100 * microsecond : hour));
    if (steps == 2) {
      scene.timer(millisecond, [&] {
        log("sending");
        sockets.make_readable();
      });
    }
    return XTC_TASK_PENDING;
  });
  scene.run();
  REQUIRE_EQ(log, "step1 step2 sending step3");
}

CHECK("loop/yield-starves-no-io", "Fibers that only yield do not starve a descriptor wait",
      .per_poller = true) {
  for (const int fibers : {1, 100}) {
    const Sockets sockets;
    const Scene scene;
    bool woken = false;
    int switches = 0;
    scene.fiber([&] { woken = wait_readable(sockets, no_timeout) != 0; });
    for (int i = 0; i < fibers; ++i) {
      scene.fiber([&] {
        while (!woken) {
          if (++switches == 500) sockets.make_readable();
          xtc_yield();
        }
      });
    }
    scene.run();
  }
}

CHECK("proc/wait-fd-mailbox", "In a process a message ends a descriptor wait, and stays unread",
      .per_poller = true) {
  const Sockets sockets;
  in_process([&] {
    here().fiber([self = xtc_self()] { send_text(self, "news"); });
    REQUIRE_EQ(wait_readable(sockets, hour), XTC_WAIT_MAILBOX);
    REQUIRE_EQ(wait_readable(sockets, hour), XTC_WAIT_MAILBOX);
    REQUIRE_EQ(receive_text(0), "news");
    sockets.make_readable();
    REQUIRE_EQ(wait_readable(sockets, hour), XTC_IO_READABLE);
  });
}

}  // namespace
}  // namespace xtc::guest
