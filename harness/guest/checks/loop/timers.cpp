// Timers and sleeps. No check here needs the machine to be prompt.
#include <vector>

#include "harness/guest/checks/support.hpp"
#include "harness/guest/checks/support/random.hpp"

namespace xtc::guest {
namespace {

CHECK("loop/sleep-never-short", "A sleep lasts at least as long as asked", .per_poller = true) {
  const Scene scene;
  for (const std::int64_t ns : {1, 999, 50'000, 999'999, 1'000'001, 3'000'000}) {
    scene.fiber([ns] {
      for (int i = 0; i < 2; ++i) {
        const std::int64_t start = xtc_now_ns();
        REQUIRE_OK(xtc_proc_sleep(ns));
        REQUIRE_GE(xtc_now_ns() - start, ns);
      }
    });
  }
  scene.run();
}

CHECK("loop/timer-after-stall", "A delay counts from the call, however long the loop has not run") {
  const Scene scene;
  int fired = 0;
  const auto stall_and_set = [&] {
    REQUIRE_OK(xtc_sleep_ns(2 * millisecond));
    scene.timer(millisecond, [&fired, start = xtc_now_ns()] {
      REQUIRE_GE(xtc_now_ns() - start, millisecond);
      ++fired;
    });
  };
  stall_and_set();
  scene.fiber(stall_and_set);
  scene.timer(0, stall_and_set);
  scene.run();
  REQUIRE_EQ(fired, 3);
}

CHECK("loop/short-sleep", "A sleep of 100 us is not rounded up to a millisecond",
      .per_poller = true) {
  in_fiber([] {
    // One prompt sleep proves it, so a busy machine only costs more tries.
    for (int tries = 0;; ++tries) {
      REQUIRE_LT(tries, 2000);
      const std::int64_t start = xtc_now_ns();
      REQUIRE_OK(xtc_proc_sleep(100 * microsecond));
      if (xtc_now_ns() - start < 900 * microsecond) break;
    }
  });
}

CHECK("loop/timer-order", "Timers fire in deadline order, never early, and cancelled ones never") {
  // The deadline lies between the clock readings on either side of the call.
  struct Entry {
    xtc_timer_t* timer;
    std::int64_t earliest, latest;
    bool pending;
  };
  const Scene scene;
  std::vector<Entry> entries(300);
  std::int64_t passed = 0;
  Random random(1);
  for (Entry& entry : entries) {
    const std::int64_t delay = random.below(8 * millisecond);
    entry.pending = true;
    entry.earliest = xtc_now_ns() + delay;
    entry.timer = scene.timer(delay, [&] {
      REQUIRE(entry.pending);
      REQUIRE_GE(xtc_now_ns(), entry.earliest);
      REQUIRE_GE(entry.latest, passed);
      if (entry.earliest > passed) passed = entry.earliest;
      entry.pending = false;
      Entry& victim = entries[entry.earliest % entries.size()];
      REQUIRE_OK(xtc_timer_cancel(victim.timer));
      victim.pending = false;
    });
    entry.latest = xtc_now_ns() + delay;
  }
  scene.run();
  for (const Entry& entry : entries) REQUIRE(!entry.pending);
}

CHECK("loop/timer-ties", "Timers and sleeps of one length end in the order they were set") {
  const Scene scene;
  for (const std::int64_t delay : {std::int64_t{0}, millisecond}) {
    int fired = 0;
    for (int i = 0; i < 200; ++i) scene.timer(delay, [&fired, i] { REQUIRE_EQ(fired++, i); });
    scene.run();
    REQUIRE_EQ(fired, 200);
  }
  int woken = 0;
  for (int i = 0; i < 50; ++i) {
    scene.fiber([&woken, i] {
      REQUIRE_OK(xtc_proc_sleep(millisecond));
      REQUIRE_EQ(woken++, i);
    });
  }
  scene.run();
}

CHECK("loop/timer-cancel", "A cancelled timer holds the loop no longer, however far off it was",
      .per_poller = true) {
  const Scene scene;
  std::vector<xtc_timer_t*> timers;
  for (const std::int64_t delay : {hour, 24 * 50 * hour, INT64_MAX / 2, INT64_MAX}) {
    timers.push_back(scene.timer(delay, [] { fail("a distant timer fired"); }));
  }
  xtc_task_t* sleeper = scene.doomed_fiber([] { xtc_proc_sleep(INT64_MAX); });
  scene.timer(2 * millisecond, [&] {
    for (xtc_timer_t* timer : timers) REQUIRE_OK(xtc_timer_cancel(timer));
    REQUIRE_OK(xtc_cancel(sleeper));
  });
  scene.run();
}

CHECK("loop/timer-spent", "Cancelling a spent timer is XTC_OK, and never reaches a newer one") {
  const Scene scene;
  xtc_timer_t* fired = nullptr;
  fired = scene.timer(0, [&] { REQUIRE_OK(xtc_timer_cancel(fired)); });
  xtc_timer_t* cancelled = scene.timer(0, [] { fail("a cancelled timer fired"); });
  REQUIRE_OK(xtc_timer_cancel(cancelled));
  scene.run();
  int count = 0;
  for (int i = 0; i < 100; ++i) {
    scene.timer(0, [&] { ++count; });
    scene.timer(0, [&] { ++count; });
    REQUIRE_OK(xtc_timer_cancel(fired));
    REQUIRE_OK(xtc_timer_cancel(cancelled));
    scene.run();
  }
  REQUIRE_EQ(count, 200);
}

CHECK("loop/timer-after-fini", "A timer whose loop is gone never reaches a timer of a new loop") {
  xtc_timer_t* stale = nullptr;
  {
    const Scene first;
    stale = first.timer(hour, [] {});
  }
  const Scene second;
  REQUIRE_OK(xtc_timer_cancel(stale));
  int fired = 0;
  for (int i = 0; i < 100; ++i) second.timer(0, [&] { ++fired; });
  REQUIRE_OK(xtc_timer_cancel(stale));
  second.run();
  REQUIRE_EQ(fired, 100);
}

void rearm_until_set(void* flag) {
  if (*static_cast<bool*>(flag)) return;
  REQUIRE_OK(xtc_timer_set(here(), 0, rearm_until_set, flag, nullptr));
}

CHECK("loop/timer-rearms", "A timer that keeps setting itself starves no fiber") {
  const Scene scene;
  bool finished = false;
  REQUIRE_OK(xtc_timer_set(scene, 0, rearm_until_set, &finished, nullptr));
  scene.fiber([&] {
    REQUIRE_OK(xtc_proc_sleep(millisecond));
    for (int i = 0; i < 200; ++i) xtc_yield();
    finished = true;
  });
  scene.run();
}

CHECK("loop/yield-starves-no-timer", "A timer that is due fires within 64 switches") {
  for (const int fibers : {1, 2, 200}) {
    const Scene scene;
    int fired = 0;
    int switches_since_due = -1;
    for (int i = 0; i < fibers; ++i) {
      scene.fiber([&] {
        while (fired < 5) {
          // Each timer is set just after the loop has looked at the clock: the worst moment.
          if (switches_since_due < 0) {
            scene.timer(100 * microsecond, [&] {
              ++fired;
              switches_since_due = -1;
            });
            REQUIRE_OK(xtc_sleep_ns(200 * microsecond));
          }
          REQUIRE_GE(64, ++switches_since_due);
          xtc_yield();
        }
      });
    }
    scene.run();
  }
}

CHECK("loop/overdue-order", "After a stall, sleepers and timers still run in deadline order") {
  const Scene scene;
  Log log;
  const auto sleeper = [&] {
    REQUIRE_OK(xtc_proc_sleep(100 * microsecond));
    log("sleeper");
  };
  scene.fiber(sleeper);
  scene.fiber([&] { scene.timer(100 * microsecond, [&] { log("timer"); }); });
  scene.fiber(sleeper);
  scene.fiber([] { REQUIRE_OK(xtc_sleep_ns(millisecond)); });
  scene.run();
  REQUIRE_EQ(log, "sleeper timer sleeper");
}

CHECK("loop/timer-stops", "A stop from a timer leaves the other due timers for the next run") {
  const Scene scene;
  bool fired = false;
  scene.timer(0, [&] { REQUIRE_OK(xtc_loop_stop(scene)); });
  scene.timer(0, [&] { fired = true; });
  REQUIRE_OK(xtc_loop_run(scene));
  REQUIRE(!fired);
  scene.run();
  REQUIRE(fired);
}

std::intptr_t respawn_until_set(void* flag) {
  if (!*static_cast<bool*>(flag)) REQUIRE_OK(xtc_async(here(), respawn_until_set, flag, nullptr));
  return 0;
}

CHECK("loop/busy-starves-no-timer", "Steps, spawns and messages without end starve no timer") {
  const Scene scene;
  bool fired = false;
  const auto run_until_fired = [&] {
    fired = false;
    scene.timer(millisecond, [&] { fired = true; });
    scene.run();
  };
  stage("a step task that reschedules itself");
  scene.step_task([&](xtc_task_t*) { return fired ? XTC_TASK_DONE : XTC_TASK_RESCHED; });
  run_until_fired();

  stage("fibers that each spawn the next");
  REQUIRE_OK(xtc_async(scene, respawn_until_set, &fired, nullptr));
  run_until_fired();

  stage("two processes that exchange messages");
  xtc_pid_t server = XTC_PID_NONE;
  const xtc_pid_t client = scene.process([&] {
    while (!fired) {
      send_text(server, "ping");
      receive_text();
    }
    send_text(server, "end");
  });
  server = scene.process([&] {
    while (receive_text() == "ping") send_text(client, "pong");
  });
  run_until_fired();
}

}  // namespace
}  // namespace xtc::guest
