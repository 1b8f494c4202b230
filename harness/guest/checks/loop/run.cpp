// Running, stopping and ending a loop.
#include "harness/guest/checks/support.hpp"
#include "harness/guest/identity.hpp"
#include "harness/guest/system/system.hpp"

namespace xtc::guest {
namespace {

CHECK("loop/returns-when-empty",
      "With nothing ready and nothing parked a run returns, every time") {
  const Scene scene;
  scene.run();
  REQUIRE(xtc_loop_current() == nullptr);
  for (int i = 0; i < 3; ++i) {
    scene.fiber([&] {
      REQUIRE(xtc_loop_current() == scene);
      REQUIRE_EQ(xtc_loop_live(scene), 1);
    });
    scene.run();
  }
  REQUIRE(xtc_loop_current() == nullptr && xtc_task_current() == nullptr);
}

CHECK("loop/waits-in-poller", "With nothing ready the loop sleeps and does not spin",
      .per_poller = true) {
  constexpr std::int64_t nap = 30 * millisecond;
  in_fiber([] {
    // An emulator may spend the first nap translating.
    for (int tries = 0;; ++tries) {
      REQUIRE_LT(tries, 20);
      const std::uint64_t before = process_cpu_ns();
      REQUIRE_OK(xtc_proc_sleep(nap));
      if (process_cpu_ns() - before < nap / 30) break;
    }
  });
}

CHECK("loop/stop", "A stop ends the run with work left, and the next run goes on from there") {
  const Scene scene;
  bool stopped = false;
  scene.fiber([&] {
    REQUIRE_OK(xtc_loop_stop(scene));
    while (!stopped) xtc_yield();
  });
  scene.fiber([&] {
    while (!stopped) xtc_yield();
  });
  REQUIRE_OK(xtc_loop_run(scene));
  REQUIRE_EQ(xtc_loop_live(scene), 2);
  stopped = true;
  scene.run();
}

CHECK("loop/stop-before-run", "A stop that comes before the run ends that run, and only that one") {
  const Scene scene;
  xtc_task_t* parked = scene.fiber([] { REQUIRE_OK(xtc_park(no_timeout)); });
  REQUIRE_OK(xtc_loop_stop(scene));
  REQUIRE_OK(xtc_loop_stop(scene));
  REQUIRE_OK(xtc_loop_run(scene));
  scene.timer(millisecond, [&] { wake(parked); });
  scene.run();
}

CHECK("loop/deadlock", "Fibers that await each other in a cycle give XTC_E_DEADLK, not a hang") {
  const Scene scene;
  xtc_task_t* cycle[3] = {};
  for (int i = 0; i < 2; ++i) {
    cycle[i] = scene.fiber([&cycle, i] { outcome_of(cycle[i + 1]); });
  }
  cycle[2] = scene.doomed_fiber([&] { outcome_of(cycle[0]); });
  bool fired = false;
  scene.timer(millisecond, [&] { fired = true; });
  REQUIRE_EQ(xtc_loop_run(scene), XTC_E_DEADLK);
  REQUIRE(fired);
  REQUIRE_EQ(xtc_loop_live(scene), 3);
  REQUIRE_EQ(outcome_of(cycle[0]), XTC_E_DEADLK);

  REQUIRE_OK(xtc_cancel(cycle[2]));
  scene.run();
}

CHECK("loop/deadlock-after-waits", "Waits that have ended, or were cancelled, hide no deadlock") {
  const Scene scene;
  xtc_task_t* parked = scene.doomed_fiber([] { xtc_park(no_timeout); });
  const xtc_pid_t receiver = scene.process([] { receive_text(); });
  xtc_task_t* second = nullptr;
  xtc_task_t* first = scene.doomed_fiber([&] {
    REQUIRE_EQ(xtc_park(100 * microsecond), XTC_E_AGAIN);
    REQUIRE_OK(xtc_cancel(parked));
    send_text(receiver, "go");
    REQUIRE_OK(xtc_timer_cancel(scene.timer(hour, [] {})));
    outcome_of(second);
  });
  second = scene.doomed_fiber([&] { outcome_of(first); });
  REQUIRE_EQ(xtc_loop_run(scene), XTC_E_DEADLK);
}

CHECK("loop/fini-cancels", "xtc_loop_fini cancels what is left, and waits for its clean-up") {
  Scene scene;
  int cleaned = 0;
  const auto count = [&] { ++cleaned; };
  scene.doomed_fiber([&] {
    const OnExit local{[&] {
      REQUIRE_OK(xtc_proc_sleep(millisecond));
      count();
    }};
    xtc_proc_sleep(hour);
  });
  scene.doomed_fiber([&] {
    defer_call(count);
    for (;;) xtc_yield();
  });
  scene.doomed_process([&] {
    defer_call(count);
    receive_text();
  });
  scene.step_task([&](xtc_task_t*) {
    defer_call(count);
    REQUIRE_OK(xtc_loop_stop(scene));
    return XTC_TASK_PENDING;
  });
  REQUIRE_OK(xtc_loop_run(scene));
  scene.doomed_fiber([] {});
  scene.timer(0, [] { fail("a timer fired during xtc_loop_fini"); });
  REQUIRE_OK(xtc_loop_stop(scene));
  scene.close();
  REQUIRE_EQ(cleaned, 4);
}

CHECK("loop/fini-refuses-work", "Clean-up during xtc_loop_fini cannot start new work") {
  Scene scene;
  bool cleaned = false;
  scene.doomed_fiber([&] {
    defer_call([&] {
      REQUIRE_EQ(xtc_async(scene, idle_fiber, nullptr, nullptr), XTC_E_ABORTED);
      REQUIRE_EQ(xtc_task_spawn(scene, idle_step, nullptr, nullptr), XTC_E_ABORTED);
      REQUIRE_EQ(xtc_proc_spawn(scene, idle_call, nullptr, nullptr, nullptr), XTC_E_ABORTED);
      REQUIRE_EQ(xtc_timer_set(scene, hour, idle_call, nullptr, nullptr), XTC_E_ABORTED);
      REQUIRE_EQ(xtc_loop_fini(scene), XTC_E_INVAL);
      cleaned = true;
    });
    REQUIRE_OK(xtc_loop_stop(scene));
    xtc_proc_sleep(hour);
  });
  REQUIRE_OK(xtc_loop_run(scene));
  scene.close();
  REQUIRE(cleaned);
}

CHECK("loop/two-on-one-thread", "Two loops on one thread keep their own fibers") {
  const Scene first;
  const Scene second;
  Log log;
  xtc_task_t* parked = first.fiber([&] {
    REQUIRE_OK(xtc_loop_stop(first));
    REQUIRE_OK(xtc_park(no_timeout));
    log("first");
  });
  REQUIRE_OK(xtc_loop_run(first));
  second.fiber([&] {
    wake(parked);
    first.fiber([&] { REQUIRE(xtc_loop_current() == first); });
    xtc_yield();
    log("second");
  });
  second.run();
  first.run();
  REQUIRE_EQ(log, "second first");
}

CHECK("loop/nested", "A fiber can run another loop to its end, and is then itself again") {
  in_fiber([] {
    xtc_task_t* const self = xtc_task_current();
    xtc_loop_t* const outer = xtc_loop_current();
    in_fiber([&] {
      REQUIRE(xtc_loop_current() != outer);
      REQUIRE_OK(xtc_proc_sleep(100 * microsecond));
      wake(self);
    });
    REQUIRE(xtc_task_current() == self && xtc_loop_current() == outer);
    REQUIRE_OK(xtc_park(no_timeout));
  });
}

CHECK("loop/picks-poller", "XTC_POLLER picks the poller, and a name that is not there is an error",
      .per_poller = true) {
  const Scene scene;
  const std::string chosen = xtc_loop_poller(scene);
  if (!poller().empty()) REQUIRE_EQ(chosen, poller());

  xtc_loop_t* loop = nullptr;
  set_environment("XTC_POLLER", "carrier-pigeon");
  REQUIRE_LT(xtc_loop_init(&loop), 0);
  REQUIRE(loop == nullptr);
  REQUIRE_OK(xtc_loop_init_with(&loop, chosen.c_str()));
  REQUIRE_EQ(xtc_loop_poller(loop), chosen);
  REQUIRE_OK(xtc_loop_fini(loop));
}

CHECK("loop/best-poller", "Without XTC_POLLER the loop takes the best poller that works") {
  set_environment("XTC_POLLER", "");
  const Scene scene;
  for (const protocol::PollerInfo& candidate : pollers()) {
    if (!candidate.unavailable.empty()) continue;
    REQUIRE_EQ(xtc_loop_poller(scene), candidate.name);
    return;
  }
  fail("no poller works when named, though the loop found one");
}

}  // namespace
}  // namespace xtc::guest
