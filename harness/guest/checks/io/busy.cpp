// A socket that keeps having bytes by the next turn is read without the poller. Whatever comes
// after such a run must go as it would have without it.
#include "harness/guest/checks/io/fixture.hpp"

namespace xtc::guest::io {
namespace {

// Leaves a fiber in a read of `ours`, after enough round trips for both ends to count as busy.
// `last_read` gets the status and errno of the first read that gives no byte.
Task<> rally(const Link& link, const std::function<void(int)>& last_read) {
  Task<> server = start([&link, last_read] {
    char bytes[8];
    size_t done = 0;
    int status = XTC_OK;
    while ((status = link.ours.read(bytes, sizeof bytes, done)) == XTC_OK && done != 0) {
      link.ours.send({bytes, done});
    }
    last_read(status);
  });
  for (size_t round = 0; round < 60; ++round) {
    link.theirs.send(pattern(3, round));
    REQUIRE(link.theirs.receive() == pattern(3, round));
  }
  return server;
}

CHECK("io/busy-then-idle", "A busy socket that falls silent costs nothing, and still wakes",
      .per_poller = true) {
  in_fiber([] {
    Link link(Form::owned);
    Task<> server = rally(link, [](int status) { REQUIRE_OK(status); });
    require_idle();
    link.theirs.send("late");
    REQUIRE_EQ(link.theirs.receive(), "late");
    REQUIRE_OK(link.theirs.close());
    server.get();
  });
}

CHECK("io/busy-then-ended", "A close or a cancel ends the read of a busy socket",
      .per_poller = true) {
  in_fiber([] {
    Link closed(Form::owned);
    Task<> server = rally(closed, [](int status) {
      REQUIRE_EQ(errno, EBADF);
      REQUIRE_EQ(status, XTC_E_IO);
    });
    REQUIRE_OK(closed.ours.close());
    server.get();

    const Link link(Form::owned);
    server = rally(link, [](int) { fail("a cancelled reader ran past its read"); });
    link.theirs.send("x");
    server.cancel();
    server.wait();
    REQUIRE_EQ(link.ours.receive(), "x");
  });
}

}  // namespace
}  // namespace xtc::guest::io
