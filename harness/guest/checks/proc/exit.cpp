// How a process ends, and who hears of it.
#include <exception>

#include "harness/guest/checks/support.hpp"

namespace xtc::guest {
namespace {

void wait_for_ever() { receive_text(); }

CHECK("proc/dead-pid", "A dead pid is XTC_E_INVAL, and never reaches a newer process") {
  xtc_pid_t dead = XTC_PID_NONE;
  const auto require_dead = [&] {
    REQUIRE(!xtc_pid_eq(dead, xtc_self()));
    REQUIRE_EQ(xtc_send(dead, "x", 1), XTC_E_INVAL);
    REQUIRE_EQ(xtc_exit_pid(dead, 1), XTC_E_INVAL);
    REQUIRE_EQ(xtc_link(dead), XTC_E_INVAL);
    REQUIRE_EQ(xtc_monitor(dead, nullptr), XTC_E_INVAL);
  };
  {
    const Scene scene;
    dead = scene.process([] { send_text(xtc_self(), "unread"); });
    scene.run();
    for (int i = 0; i < 100; ++i) {
      scene.process([&] {
        require_dead();
        REQUIRE_EQ(receive_text(0), "(none)");
      });
      scene.run();
    }
  }
  require_dead();
  in_process(require_dead);
}

CHECK("proc/monitor",
      "A monitor gets one down message, with the reason, however the process ends") {
  in_process([] {
    const auto reason_of = [](xtc_pid_t pid, auto then) {
      std::uint64_t reference = 0;
      REQUIRE_OK(xtc_monitor(pid, &reference));
      REQUIRE(reference != 0);
      then(pid);
      return receive_reason(xtc_down_decode, pid);
    };
    const auto leave = [](xtc_pid_t) {};
    const auto kill = [](xtc_pid_t pid) { REQUIRE_OK(xtc_exit_pid(pid, 9)); };
    const auto start_and_kill_twice = [&](xtc_pid_t pid) {
      xtc_yield();
      kill(pid);
      REQUIRE_OK(xtc_exit_pid(pid, 10));
    };
    const auto cancel_self = [] {
      xtc_cancel(xtc_task_current());
      xtc_yield();
    };
    REQUIRE_EQ(reason_of(here().process([] {}), leave), 0);
    REQUIRE_EQ(reason_of(here().doomed_process([] { xtc_exit_self(7); }), leave), 7);
    REQUIRE_EQ(reason_of(here().doomed_process([] { xtc_exit_self(0); }), leave), 0);
    REQUIRE_EQ(reason_of(here().doomed_process([] {}), kill), 9);
    REQUIRE_EQ(reason_of(here().doomed_process(wait_for_ever), start_and_kill_twice), 9);
    REQUIRE_EQ(reason_of(here().doomed_process(cancel_self), leave), XTC_E_ABORTED);
    REQUIRE_EQ(receive_text(0), "(none)");
  });
}

CHECK("proc/exception-ends-one", "An exception that leaves a process ends that process alone") {
  in_process([] {
    const xtc_pid_t thrower = here().doomed_process([] { throw 1; });
    REQUIRE_OK(xtc_link(thrower));
    REQUIRE_EQ(receive_reason(xtc_exit_decode, thrower), XTC_E_INTERNAL);
    REQUIRE_OK(xtc_proc_sleep(0));
  });
}

CHECK("proc/monitors-are-one-way",
      "Each monitor has its own message, and none outlives its owner") {
  const Scene scene;
  const xtc_pid_t watched = scene.process([] { REQUIRE_EQ(receive_text(), "end"); });
  scene.process([&] { REQUIRE_OK(xtc_monitor(watched, nullptr)); });
  scene.process([&] {
    std::uint64_t references[2] = {};
    for (std::uint64_t& reference : references) REQUIRE_OK(xtc_monitor(watched, &reference));
    REQUIRE(references[0] != references[1]);
    // It takes the place of the first watcher, which has ended.
    here().process([] { REQUIRE_EQ(receive_text(millisecond), "(none)"); });
    send_text(watched, "end");
    for (int i = 0; i < 2; ++i) REQUIRE_EQ(receive_reason(xtc_down_decode, watched), 0);
  });
  scene.run();
}

CHECK("proc/link", "A link works both ways, and linking twice gives one exit message") {
  in_process([] {
    const xtc_pid_t child = here().doomed_process([parent = xtc_self()] {
      REQUIRE_OK(xtc_link(parent));
      REQUIRE_OK(xtc_link(parent));
      xtc_exit_self(3);
    });
    REQUIRE_OK(xtc_link(child));
    REQUIRE_EQ(receive_reason(xtc_exit_decode, child), 3);
    REQUIRE_EQ(receive_text(0), "(none)");

    REQUIRE_OK(xtc_link(here().process(
        [parent = xtc_self()] { REQUIRE_EQ(receive_reason(xtc_exit_decode, parent), 0); })));
  });
}

CHECK("proc/unlink", "After an unlink by either side, neither hears of the other") {
  in_process([] {
    const xtc_pid_t first = here().process([] {});
    const xtc_pid_t second =
        here().process([parent = xtc_self()] { REQUIRE_OK(xtc_unlink(parent)); });
    const xtc_pid_t third = here().process([] { REQUIRE_EQ(receive_text(millisecond), "(none)"); });
    for (const xtc_pid_t pid : {first, second, third}) REQUIRE_OK(xtc_link(pid));
    REQUIRE_OK(xtc_unlink(first));
    REQUIRE_OK(xtc_unlink(third));
    xtc_yield();
    REQUIRE_EQ(receive_text(0), "(none)");
  });
}

CHECK("proc/notices-reach-full-mailbox", "Exit and down messages reach a full mailbox, in order") {
  in_process(
      [] {
        const xtc_pid_t linked =
            here().process([self = xtc_self()] { send_text(self, "last words"); });
        const xtc_pid_t watched = here().process([] {});
        REQUIRE_OK(xtc_link(linked));
        REQUIRE_OK(xtc_monitor(watched, nullptr));
        xtc_yield();
        REQUIRE_EQ(xtc_send(xtc_self(), "x", 1), XTC_E_AGAIN);
        REQUIRE_EQ(receive_text(0), "last words");
        REQUIRE_EQ(receive_reason(xtc_exit_decode, linked), 0);
        REQUIRE_EQ(receive_reason(xtc_down_decode, watched), 0);
        send_text(xtc_self(), "room again");
        REQUIRE_EQ(xtc_send(xtc_self(), "x", 1), XTC_E_AGAIN);
      },
      {nullptr, 1});
}

CHECK("proc/decode", "Only a down message decodes as one, and likewise an exit message") {
  in_process([] {
    REQUIRE_OK(xtc_monitor(here().process([] {}), nullptr));
    const std::string down = receive_text();
    REQUIRE_OK(xtc_down_decode(down.data(), down.size(), nullptr, nullptr));
    REQUIRE_EQ(xtc_exit_decode(down.data(), down.size(), nullptr, nullptr), XTC_E_INVAL);
    REQUIRE_EQ(xtc_down_decode(down.data(), down.size() - 1, nullptr, nullptr), XTC_E_INVAL);
    REQUIRE_EQ(xtc_down_decode(nullptr, down.size(), nullptr, nullptr), XTC_E_INVAL);
    const std::string zeros(down.size(), '\0');
    REQUIRE_EQ(xtc_down_decode(zeros.data(), zeros.size(), nullptr, nullptr), XTC_E_INVAL);
  });
}

CHECK("proc/at-exit", "An exit unwinds and runs the hooks, last first, before monitors are told") {
  Log log;
  in_process([&] {
    const xtc_pid_t child = here().doomed_process([&] {
      REQUIRE_OK(xtc_proc_at_exit([](void* l) { (*static_cast<Log*>(l))("hook1"); }, &log));
      REQUIRE_OK(xtc_proc_at_exit(
          [](void* l) {
            REQUIRE_OK(xtc_proc_sleep(100 * microsecond));
            (*static_cast<Log*>(l))("hook2");
          },
          &log));
      const OnExit local{[&] { log("local"); }};
      xtc_exit_self(5);
    });
    REQUIRE_OK(xtc_monitor(child, nullptr));
    log("down", receive_reason(xtc_down_decode, child));
  });
  REQUIRE_EQ(log, "local hook2 hook1 down5");
}

CHECK("proc/exit-in-hook", "A hook that calls xtc_exit_self ends there, and the others still run") {
  Log log;
  in_process([&] {
    const xtc_pid_t child = here().process([&] {
      defer_call([&] { log("other"); });
      defer_call([&] {
        xtc_exit_self(6);
        log("too far");
      });
    });
    REQUIRE_OK(xtc_monitor(child, nullptr));
    log("down", receive_reason(xtc_down_decode, child));
    REQUIRE_EQ(std::uncaught_exceptions(), 0);
  });
  REQUIRE_EQ(log, "other down6");
}

CHECK("proc/exit-in-destructor",
      "An exit while the process unwinds returns, and changes no reason") {
  in_process([] {
    const xtc_pid_t child = here().doomed_process([] {
      const OnExit local{[] { REQUIRE_OK(xtc_exit_self(2)); }};
      xtc_exit_self(1);
    });
    REQUIRE_OK(xtc_monitor(child, nullptr));
    REQUIRE_EQ(receive_reason(xtc_down_decode, child), 1);
  });
}

CHECK("proc/exit-across-threads", "Links, monitors and exits work between threads") {
  const Scene home;
  const Scene away;
  const xtc_pid_t linked = away.doomed_process(wait_for_ever);
  const xtc_pid_t watched = away.process(wait_for_ever);
  home.process([&] {
    REQUIRE_OK(xtc_link(linked));
    REQUIRE_OK(xtc_monitor(watched, nullptr));
    REQUIRE_OK(xtc_exit_pid(linked, 4));
    REQUIRE_EQ(receive_reason(xtc_exit_decode, linked), 4);
    send_text(watched, "end");
    REQUIRE_EQ(receive_reason(xtc_down_decode, watched), 0);
    REQUIRE_EQ(xtc_send(watched, "x", 1), XTC_E_INVAL);
  });
  const Thread thread([&] { away.run(); });
  home.run();
}

CHECK("proc/bad-arguments", "Null arguments, and process calls outside a process, are errors") {
  const Scene scene;
  void* data = nullptr;
  xtc_msg_t message{};
  int got = 0;
  const auto any = [](const void*, std::size_t, void*) { return 1; };
  REQUIRE_EQ(xtc_proc_spawn(nullptr, idle_call, nullptr, nullptr, nullptr), XTC_E_INVAL);
  REQUIRE_EQ(xtc_proc_spawn(scene, nullptr, nullptr, nullptr, nullptr), XTC_E_INVAL);
  REQUIRE_EQ(xtc_send(XTC_PID_NONE, "x", 1), XTC_E_INVAL);
  REQUIRE_EQ(xtc_send(xtc_pid_t{UINT64_MAX}, "x", 1), XTC_E_INVAL);
  REQUIRE_EQ(xtc_exit_pid(XTC_PID_NONE, 1), XTC_E_INVAL);
  const xtc_pid_t pid = scene.process([&] {
    REQUIRE_EQ(xtc_send(xtc_self(), nullptr, 1), XTC_E_INVAL);
    REQUIRE_LT(xtc_send(xtc_self(), "x", SIZE_MAX), 0);
    REQUIRE_EQ(xtc_recv(nullptr, nullptr, 0), XTC_E_INVAL);
    REQUIRE_EQ(xtc_recv_match(nullptr, nullptr, &data, nullptr, 0), XTC_E_INVAL);
    REQUIRE_EQ(xtc_recv_correlate(nullptr, 1, 1, &message, &got, 0), XTC_E_INVAL);
    REQUIRE_EQ(xtc_recv_correlate("x", 1, -1, &message, &got, 0), XTC_E_INVAL);
    REQUIRE_EQ(xtc_recv_correlate("x", 1, 1, nullptr, &got, 0), XTC_E_INVAL);
    REQUIRE_EQ(xtc_link(XTC_PID_NONE), XTC_E_INVAL);
    REQUIRE_EQ(xtc_link(xtc_self()), XTC_E_INVAL);
    REQUIRE_EQ(xtc_proc_at_exit(nullptr, nullptr), XTC_E_INVAL);
    xtc_yield();
    REQUIRE_EQ(receive_text(0), "(none)");
  });
  const auto outside_a_process = [&] {
    REQUIRE_EQ(xtc_recv(&data, nullptr, no_timeout), XTC_E_INVAL);
    REQUIRE_EQ(xtc_recv_match(any, nullptr, &data, nullptr, no_timeout), XTC_E_INVAL);
    REQUIRE_EQ(xtc_recv_correlate("x", 1, 1, &message, &got, no_timeout), XTC_E_INVAL);
    REQUIRE_EQ(xtc_link(pid), XTC_E_INVAL);
    REQUIRE_EQ(xtc_unlink(pid), XTC_E_INVAL);
    REQUIRE_EQ(xtc_monitor(pid, nullptr), XTC_E_INVAL);
    REQUIRE_EQ(xtc_exit_self(1), XTC_E_INVAL);
    REQUIRE_EQ(xtc_proc_at_exit(idle_call, nullptr), XTC_E_INVAL);
  };
  outside_a_process();
  scene.fiber(outside_a_process);
  scene.run();
}

}  // namespace
}  // namespace xtc::guest
