// When a cancel takes effect, and what others see of it.
#include "harness/guest/checks/support.hpp"

namespace xtc::guest {
namespace {

CHECK("fiber/cancel-sleeper",
      "A fiber that sleeps 50 ms and is cancelled at 5 ms logs only its start") {
  const Scene scene;
  Log log;
  xtc_task_t* sleeper = scene.doomed_fiber([&] {
    log("start");
    // Set here, so that no stall can bring the cancel before the start or after the sleep.
    scene.timer(5 * millisecond, [self = xtc_task_current()] { REQUIRE_OK(xtc_cancel(self)); });
    xtc_proc_sleep(50 * millisecond);
  });
  scene.run();
  REQUIRE_EQ(log, "start");
  REQUIRE_EQ(xtc_cancelled(sleeper), 1);
  REQUIRE_EQ(outcome_of(sleeper), XTC_E_ABORTED);
}

CHECK("fiber/cancel-every-wait", "A cancel ends every kind of wait, and withdraws its timer") {
  void (*const waits[])() = {
      [] { xtc_yield(); },          [] { xtc_proc_sleep(0); },
      [] { xtc_proc_sleep(hour); }, [] { xtc_park(no_timeout); },
      [] { xtc_park(hour); },       [] { outcome_of(here().fiber([] { xtc_yield(); })); },
  };
  for (const auto wait : waits) {
    const Scene scene;
    xtc_task_t* waiter = scene.doomed_fiber(wait);
    scene.fiber([&] { REQUIRE_OK(xtc_cancel(waiter)); });
    scene.run();
    REQUIRE_EQ(outcome_of(waiter), XTC_E_ABORTED);
  }
}

CHECK("fiber/cancel-awaiters", "Every awaiter of a cancelled fiber gets XTC_E_ABORTED") {
  const Scene scene;
  bool cleaned = false;
  xtc_task_t* victim = scene.doomed_fiber([&] {
    defer_call([&] { cleaned = true; });
    xtc_proc_sleep(hour);
  });
  for (int i = 0; i < 3; ++i) {
    scene.fiber([&] {
      REQUIRE_EQ(outcome_of(victim), XTC_E_ABORTED);
      REQUIRE(cleaned);
    });
  }
  scene.fiber([&] { REQUIRE_OK(xtc_cancel(victim)); });
  scene.run();
}

CHECK("fiber/cancel-one-awaiter",
      "Cancelling an awaiter leaves the task and its other awaiters be") {
  for (int victim = 0; victim < 3; ++victim) {
    const Scene scene;
    xtc_task_t* task = scene.fiber([] { return xtc_park(no_timeout) + 3; });
    xtc_task_t* doomed = nullptr;
    for (int i = 0; i < 3; ++i) {
      if (i == victim) {
        doomed = scene.doomed_fiber([&] { outcome_of(task); });
      } else {
        scene.fiber([&] { REQUIRE_EQ(result_of(task), 3); });
      }
    }
    scene.fiber([&] {
      REQUIRE_OK(xtc_cancel(doomed));
      REQUIRE_EQ(outcome_of(doomed), XTC_E_ABORTED);
      wake(task);
    });
    scene.run();
  }
}

CHECK("fiber/cancel-after-wake", "A fiber that is woken and then cancelled does not run on") {
  const Scene scene;
  xtc_task_t* child = nullptr;
  xtc_task_t* parked = scene.doomed_fiber([] { xtc_park(no_timeout); });
  xtc_task_t* awaiter = scene.doomed_fiber([&] { outcome_of(child); });
  child = scene.fiber([] {});
  scene.fiber([&] {
    wake(parked);
    REQUIRE_OK(xtc_cancel(parked));
    REQUIRE_OK(xtc_cancel(awaiter));
  });
  scene.run();
}

CHECK("fiber/cancel-unstarted", "A fiber cancelled before it starts never runs, but on_end does") {
  const Scene scene;
  int ends = 0;
  xtc_task_t* task = nullptr;
  REQUIRE_OK(xtc_async_with(
      scene, [](void*) -> std::intptr_t { fail("a cancelled fiber started"); }, &ends,
      [](void* count) { ++*static_cast<int*>(count); }, &task));
  REQUIRE_OK(xtc_cancel(task));
  REQUIRE_OK(xtc_cancel(task));
  scene.run();
  REQUIRE_EQ(ends, 1);
  REQUIRE_EQ(xtc_cancelled(task), 1);
  REQUIRE_EQ(outcome_of(task), XTC_E_ABORTED);
}

CHECK("fiber/cancel-ended", "Cancelling a fiber that has ended changes nothing") {
  const Scene scene;
  xtc_task_t* task = scene.fiber([] { return 8; });
  scene.run();
  REQUIRE_OK(xtc_cancel(task));
  REQUIRE_EQ(xtc_cancelled(task), 0);
  REQUIRE_EQ(result_of(task), 8);
}

CHECK("fiber/cancel-self",
      "A fiber that cancels itself runs up to its next wait, whichever it is") {
  void (*const waits[])(xtc_task_t*) = {
      [](xtc_task_t*) { xtc_yield(); },
      [](xtc_task_t*) { xtc_proc_sleep(hour); },
      [](xtc_task_t* ended) { outcome_of(ended); },
      [](xtc_task_t*) {
        wake(xtc_task_current());
        xtc_park(no_timeout);
      },
  };
  for (const auto wait : waits) {
    const Scene scene;
    bool went_on = false;
    xtc_task_t* ended = scene.fiber([] {});
    xtc_task_t* task = scene.doomed_fiber([&] {
      REQUIRE_OK(xtc_cancel(xtc_task_current()));
      went_on = true;
      wait(ended);
    });
    scene.run();
    REQUIRE(went_on);
    REQUIRE_EQ(outcome_of(task), XTC_E_ABORTED);
  }
}

CHECK("fiber/cancel-hold", "A cancel waits for the outermost xtc_cancel_allow") {
  for (const bool before_the_wait : {false, true}) {
    const Scene scene;
    Log log;
    xtc_task_t* holder = scene.doomed_fiber([&] {
      REQUIRE_OK(xtc_cancel_hold());
      REQUIRE_OK(xtc_cancel_hold());
      if (before_the_wait) xtc_yield();
      const std::int64_t start = xtc_now_ns();
      REQUIRE_OK(xtc_proc_sleep(millisecond));
      REQUIRE_GE(xtc_now_ns() - start, millisecond);
      REQUIRE_OK(xtc_cancel_allow());
      xtc_yield();
      log("inner", xtc_cancel_due());
      REQUIRE_OK(xtc_cancel_allow());
      log("outer", xtc_cancel_due());
      xtc_proc_sleep(hour);
    });
    scene.fiber([&] { REQUIRE_OK(xtc_cancel(holder)); });
    scene.run();
    REQUIRE_EQ(log, "inner0 outer1");
  }
}

CHECK("fiber/cancel-not-inherited", "A cancel or a hold does not pass to the next fiber") {
  const Scene scene;
  for (int i = 0; i < 3; ++i) {
    xtc_task_t* careless = scene.fiber([] {
      REQUIRE_OK(xtc_cancel_hold());
      REQUIRE_OK(xtc_cancel(xtc_task_current()));
      wake(xtc_task_current());
    });
    scene.run();
    REQUIRE_OK(xtc_task_release(careless));
    xtc_task_t* next = scene.fiber([] {
      REQUIRE_EQ(xtc_cancel_allow(), XTC_E_INVAL);
      REQUIRE_EQ(xtc_park(0), XTC_E_AGAIN);
      xtc_yield();
    });
    scene.run();
    REQUIRE_EQ(xtc_cancelled(next), 0);
    REQUIRE_OK(xtc_task_release(next));
  }
}

}  // namespace
}  // namespace xtc::guest
