// Sockets and loops that change hands.
#include <atomic>
#include <thread>

#include "harness/guest/checks/io/fixture.hpp"

namespace xtc::guest::io {
namespace {

CHECK("io/thread-code", "Outside any task the calls block the thread, with their timeouts",
      .per_poller = true) {
  for (const Form form : {Form::raw, Form::owned}) {
    const Link link(form);
    const int64_t before = xtc_now_ns();
    REQUIRE_EQ(link.ours.try_read(2 * millisecond), XTC_E_AGAIN);
    REQUIRE_GE(xtc_now_ns() - before, 2 * millisecond);
    const std::string bytes = pattern(size_t{1} << 20);
    std::thread sender([&] { link.theirs.send(bytes); });
    REQUIRE(link.ours.receive_exactly(bytes.size()) == bytes);
    sender.join();
  }
}

CHECK("io/wrong-context", "A step task or a timer may try a transfer, but not wait in one",
      .per_poller = true) {
  in_each_form([](Form form) {
    Link link(form);
    const auto attempt = [](void* end) {
      REQUIRE_EQ(static_cast<End*>(end)->try_read(no_timeout), XTC_E_INVAL);
      REQUIRE_EQ(static_cast<End*>(end)->try_read(0), XTC_E_AGAIN);
      static_cast<End*>(end)->try_write("x", 0);
    };
    static void (*const in_step)(void*) = attempt;
    const auto step = [](xtc_task_t* /*self*/, void* end) -> int {
      in_step(end);
      return XTC_TASK_DONE;
    };
    REQUIRE_OK(xtc_timer_set(xtc_loop_current(), 0, attempt, &link.ours, nullptr));
    REQUIRE_OK(xtc_task_spawn(xtc_loop_current(), step, &link.ours, nullptr));
    REQUIRE_EQ(link.theirs.receive_exactly(2), "xx");
  });
}

// Leaves the socket registered with the running loop, and "b" unread.
void read_half(const Link& link) {
  Task<> reader = start([&] { REQUIRE_EQ(link.ours.receive(1), "a"); });
  settle();
  plain_send(link.theirs.fd(), "ab");
  reader.get();
}

CHECK("io/change-of-loop", "A socket goes from loop to loop, and loses nothing in moving",
      .per_poller = true) {
  const Link link(Form::owned);
  stage("when its loop is destroyed");
  in_fiber([&] { read_half(link); });
  in_fiber([&] { REQUIRE_EQ(link.ours.receive(), "b"); });

  stage("while its loop runs");
  in_fiber([&] {
    read_half(link);
    for (const bool unbinds : {false, true}) {
      if (unbinds) read_half(link);
      if (unbinds) REQUIRE_OK(xtc_socket_unbind(link.ours.socket()));
      std::thread([&] { in_fiber([&] { REQUIRE_EQ(link.ours.receive(), "b"); }); }).join();
    }
  });

  stage("when its loop is idle");
  const Loop loop;
  loop.spawn([&] { read_half(link); }).get();
  in_fiber([&] { REQUIRE_EQ(link.ours.receive(), "b"); });
  loop.spawn([&] { read_half(link); }).get();
  plain_send(link.theirs.fd(), "c");
  REQUIRE_EQ(link.ours.receive_exactly(2), "bc");
}

CHECK("io/change-of-thread", "A loop keeps its sockets from one thread's run to another's",
      .per_poller = true) {
  const Loop loop;
  const Link link(Form::owned);
  const auto run = [&](bool first) {
    Task<> task = loop.spawn([&] {
      if (!first) REQUIRE_EQ(link.ours.receive_exactly(2), "bc");
      read_half(link);
    });
    loop.run();
    task.get();
    plain_send(link.theirs.fd(), "c");
  };
  std::thread(run, true).join();
  run(false);
  std::thread(run, false).join();
  run(false);
}

CHECK("io/shared-listener", "Loops on two threads accept from one blocking listener",
      .per_poller = true) {
  constexpr int clients = 40;
  const Bound bound = tcp_listener();
  std::atomic<int> served{0};
  const auto serve = [&] {
    in_fiber([&] {
      // A thread that blocked in accept would never see the last client served by the other.
      while (served < clients) {
        int client = -1;
        if (xtc_accept(bound.fd, &client, 5 * millisecond) != XTC_OK) continue;
        ++served;
        plain_close(client);
      }
    });
  };
  std::thread first(serve);
  std::thread second(serve);
  for (int count = 0; count < clients; ++count) {
    const End client(tcp_socket(), Form::raw);
    REQUIRE_OK(xtc_connect(client.fd(), bound.address(), sizeof bound.name, no_timeout));
    REQUIRE_EQ(client.receive(), "");
  }
  first.join();
  second.join();
}

}  // namespace
}  // namespace xtc::guest::io
