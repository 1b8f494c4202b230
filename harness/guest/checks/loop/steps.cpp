// Step tasks and wakers.
#include "harness/guest/checks/support.hpp"

namespace xtc::guest {
namespace {

CHECK("loop/step-resched", "Step tasks and fibers take turns in one queue") {
  const Scene scene;
  Log log;
  xtc_task_t* task = nullptr;
  task = scene.step_task([&, steps = 0](xtc_task_t* self) mutable {
    REQUIRE(self == task && self == xtc_task_current());
    log("S", ++steps);
    return steps < 3 ? XTC_TASK_RESCHED : XTC_TASK_DONE;
  });
  scene.fiber([&] {
    log("F1");
    xtc_yield();
    log("F2");
    REQUIRE_OK(outcome_of(task));
    log("F3");
  });
  REQUIRE_EQ(xtc_loop_live(scene), 2);
  scene.run();
  REQUIRE_EQ(log, "S1 F1 S2 F2 S3 F3");
}

CHECK("loop/step-waker", "A pending step task runs again once per wake; several count as one") {
  const Scene scene;
  int steps = 0;
  xtc_task_t* task =
      scene.step_task([&](xtc_task_t*) { return ++steps < 3 ? XTC_TASK_PENDING : XTC_TASK_DONE; });
  scene.fiber([&] {
    for (const int expected : {1, 2}) {
      for (int i = 0; i < 5; ++i) xtc_yield();
      REQUIRE_EQ(steps, expected);
      for (int i = 0; i < 3; ++i) wake(task);
    }
  });
  scene.run();
  REQUIRE_EQ(steps, 3);
}

CHECK("loop/step-forgotten", "A step that is pending on nothing, and has no waker, is a deadlock") {
  const Scene scene;
  scene.step_task([](xtc_task_t*) { return XTC_TASK_PENDING; });
  REQUIRE_EQ(xtc_loop_run(scene), XTC_E_DEADLK);
}

CHECK("loop/wake-before-park", "A wake that comes before the park is not lost") {
  const Scene scene;
  scene.step_task([woken = false](xtc_task_t* self) mutable {
    if (woken) return XTC_TASK_DONE;
    woken = true;
    wake(self);
    return XTC_TASK_PENDING;
  });
  xtc_task_t* fiber = scene.fiber([] {
    // The wake is kept for a park: it cuts no sleep short.
    const std::int64_t start = xtc_now_ns();
    REQUIRE_OK(xtc_proc_sleep(millisecond));
    REQUIRE_GE(xtc_now_ns() - start, millisecond);
    REQUIRE_OK(xtc_park(no_timeout));
    REQUIRE_EQ(xtc_park(0), XTC_E_AGAIN);
  });
  wake(fiber);
  scene.fiber([&] { wake(fiber); });
  scene.run();
}

CHECK("loop/park-timeout",
      "A park ends at its timeout, or at a wake, which withdraws the timeout") {
  in_fiber([] {
    const std::int64_t start = xtc_now_ns();
    REQUIRE_EQ(xtc_park(millisecond), XTC_E_AGAIN);
    REQUIRE_GE(xtc_now_ns() - start, millisecond);
    here().fiber([self = xtc_task_current()] { wake(self); });
    REQUIRE_OK(xtc_park(hour));
  });
}

CHECK("loop/stale-waker", "Waking a finished task is XTC_OK, and wakes no newer task") {
  Scene scene;
  xtc_task_t* finished = scene.fiber([] {});
  xtc_waker_t waker;
  REQUIRE_OK(xtc_task_waker(finished, &waker));
  scene.run();
  REQUIRE_OK(xtc_waker_wake(&waker));
  REQUIRE_OK(xtc_task_release(finished));
  for (int i = 0; i < 100; ++i) {
    xtc_task_t* newer = scene.fiber([&] {
      REQUIRE_OK(xtc_waker_wake(&waker));
      REQUIRE_EQ(xtc_park(0), XTC_E_AGAIN);
    });
    scene.run();
    REQUIRE_OK(xtc_task_release(newer));
  }
  scene.close();
  REQUIRE_OK(xtc_waker_wake(&waker));
}

CHECK("loop/step-timer", "A step task parked on a timer runs again no sooner than asked") {
  const Scene scene;
  int steps = 0;
  std::int64_t due = 0;
  scene.step_task([&](xtc_task_t* self) {
    REQUIRE_GE(xtc_now_ns(), due);
    if (++steps == 3) return XTC_TASK_DONE;
    due = xtc_now_ns() + millisecond;
    REQUIRE_OK(xtc_task_park_on_timer(self, millisecond));
    return XTC_TASK_PENDING;
  });
  scene.run();
  REQUIRE_EQ(steps, 3);
}

CHECK("loop/step-withdraws",
      "What a step parked on is withdrawn when it wakes, reschedules or ends") {
  const Scene scene;
  xtc_task_t* bystander = scene.fiber([] { REQUIRE_OK(xtc_park(no_timeout)); });
  xtc_task_t* task = scene.step_task([&, steps = 0](xtc_task_t* self) mutable {
    if (steps == 1) REQUIRE_EQ(xtc_task_awaited(self, nullptr), XTC_E_AGAIN);
    REQUIRE_OK(xtc_task_park_on_timer(self, hour));
    REQUIRE_OK(xtc_task_park_on_task(self, bystander));
    constexpr int answers[] = {XTC_TASK_PENDING, XTC_TASK_RESCHED, XTC_TASK_DONE};
    return answers[steps++];
  });
  scene.fiber([&] {
    wake(task);
    REQUIRE_OK(outcome_of(task));
    REQUIRE_OK(xtc_task_release(task));
    wake(bystander);
  });
  scene.run();
}

CHECK("loop/step-awaits", "A step task waits for another task, ended or not, and gets its result") {
  const Scene scene;
  int steps = 0;
  xtc_task_t* other = scene.fiber([] { return xtc_proc_sleep(millisecond) + 6; });
  scene.step_task([&](xtc_task_t* self) {
    if (++steps > 1) {
      std::intptr_t result = 0;
      REQUIRE_OK(xtc_task_awaited(self, &result));
      REQUIRE_EQ(result, 6);
    }
    if (steps == 3) return XTC_TASK_DONE;
    REQUIRE_OK(xtc_task_park_on_task(self, other));
    return XTC_TASK_PENDING;
  });
  scene.run();
  REQUIRE_EQ(steps, 3);
}

CHECK("loop/step-cancel", "A cancelled step task takes no more steps, and its defers run") {
  for (const int answer : {XTC_TASK_PENDING, XTC_TASK_RESCHED}) {
    for (const bool by_itself : {false, true}) {
      const Scene scene;
      Log log;
      xtc_task_t* task = scene.step_task([&](xtc_task_t* self) {
        log("step");
        defer_call([&] { log("defer"); });
        REQUIRE_OK(xtc_task_park_on_timer(self, hour));
        if (by_itself) REQUIRE_OK(xtc_cancel(self));
        return answer;
      });
      if (!by_itself) scene.fiber([&] { REQUIRE_OK(xtc_cancel(task)); });
      scene.run();
      REQUIRE_EQ(log, "step defer");
      REQUIRE_EQ(outcome_of(task), XTC_E_ABORTED);
    }
  }
}

CHECK("loop/step-fails", "A step that throws, or gives no known answer, ends its task alone") {
  const Scene scene;
  xtc_task_t* thrower = scene.step_task([](xtc_task_t*) -> int { throw 1; });
  xtc_task_t* confused = scene.step_task([](xtc_task_t*) { return 99; });
  scene.fiber(xtc_yield);
  scene.run();
  REQUIRE_EQ(outcome_of(thrower), XTC_E_INTERNAL);
  REQUIRE_LT(outcome_of(confused), 0);
}

}  // namespace
}  // namespace xtc::guest
