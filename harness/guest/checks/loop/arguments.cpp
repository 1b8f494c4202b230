// Null arguments and calls from the wrong place.
#include <xtc_blocking.h>

#include "harness/guest/checks/support.hpp"

namespace xtc::guest {
namespace {

CHECK("loop/null-arguments", "A null loop, function or handle is XTC_E_INVAL") {
  const Scene scene;
  xtc_waker_t waker{};
  REQUIRE_EQ(xtc_loop_init(nullptr), XTC_E_INVAL);
  REQUIRE_EQ(xtc_loop_init_with(nullptr, nullptr), XTC_E_INVAL);
  REQUIRE_EQ(xtc_loop_run(nullptr), XTC_E_INVAL);
  REQUIRE_EQ(xtc_loop_stop(nullptr), XTC_E_INVAL);
  REQUIRE_EQ(xtc_loop_fini(nullptr), XTC_E_INVAL);
  REQUIRE_EQ(xtc_loop_live(nullptr), 0);
  REQUIRE_EQ(xtc_loop_set_fiber_limit(nullptr, 1), XTC_E_INVAL);
  REQUIRE_EQ(xtc_task_spawn(nullptr, idle_step, nullptr, nullptr), XTC_E_INVAL);
  REQUIRE_EQ(xtc_task_spawn(scene, nullptr, nullptr, nullptr), XTC_E_INVAL);
  REQUIRE_EQ(xtc_async(nullptr, idle_fiber, nullptr, nullptr), XTC_E_INVAL);
  REQUIRE_EQ(xtc_async(scene, nullptr, nullptr, nullptr), XTC_E_INVAL);
  REQUIRE_EQ(xtc_await(nullptr, nullptr), XTC_E_INVAL);
  REQUIRE_EQ(xtc_cancel(nullptr), XTC_E_INVAL);
  REQUIRE_EQ(xtc_task_done(nullptr), XTC_E_INVAL);
  REQUIRE_EQ(xtc_task_release(nullptr), XTC_E_INVAL);
  REQUIRE_EQ(xtc_task_waker(nullptr, &waker), XTC_E_INVAL);
  REQUIRE_EQ(xtc_waker_wake(nullptr), XTC_E_INVAL);
  REQUIRE_EQ(xtc_waker_wake(&waker), XTC_E_INVAL);
  REQUIRE_EQ(xtc_task_park_on_timer(nullptr, 1), XTC_E_INVAL);
  REQUIRE_EQ(xtc_task_park_on_fd(nullptr, 0, XTC_IO_READABLE), XTC_E_INVAL);
  REQUIRE_EQ(xtc_timer_set(nullptr, 1, idle_call, nullptr, nullptr), XTC_E_INVAL);
  REQUIRE_EQ(xtc_timer_set(scene, 1, nullptr, nullptr, nullptr), XTC_E_INVAL);
  REQUIRE_EQ(xtc_timer_cancel(nullptr), XTC_E_INVAL);
  REQUIRE(xtc_cancelled(nullptr) != 1);
  REQUIRE_EQ(xtc_yield_due_count(nullptr), 0);
  xtc_yield_set_budget(nullptr, 1);
  xtc_free(nullptr);
  REQUIRE_EQ(xtc_loop_live(scene), 0);

  scene.fiber([] {
    REQUIRE_EQ(xtc_task_waker(xtc_task_current(), nullptr), XTC_E_INVAL);
    REQUIRE_EQ(xtc_defer(nullptr, nullptr), XTC_E_INVAL);
    REQUIRE_EQ(xtc_blocking_run(nullptr, nullptr, nullptr), XTC_E_INVAL);
  });
  scene.run();
}

CHECK("loop/negative-delays", "A negative delay or sleep is XTC_E_INVAL") {
  const Scene scene;
  REQUIRE_EQ(xtc_sleep_ns(-1), XTC_E_INVAL);
  REQUIRE_EQ(xtc_timer_set(scene, -1, idle_call, nullptr, nullptr), XTC_E_INVAL);
  scene.fiber([] { REQUIRE_EQ(xtc_proc_sleep(INT64_MIN), XTC_E_INVAL); });
  scene.step_task([](xtc_task_t* self) {
    REQUIRE_EQ(xtc_task_park_on_timer(self, -1), XTC_E_INVAL);
    return XTC_TASK_DONE;
  });
  scene.run();
}

void require_no_stackful_waits() {
  std::uint32_t events = 0;
  void* message = nullptr;
  REQUIRE_EQ(xtc_proc_sleep(hour), XTC_E_INVAL);
  REQUIRE_EQ(xtc_park(no_timeout), XTC_E_INVAL);
  REQUIRE_EQ(xtc_proc_wait_fd(0, XTC_IO_READABLE, no_timeout, &events), XTC_E_INVAL);
  REQUIRE_EQ(xtc_recv(&message, nullptr, no_timeout), XTC_E_INVAL);
  xtc_yield();
}

void require_no_task() {
  REQUIRE(xtc_task_current() == nullptr);
  REQUIRE_EQ(xtc_defer(idle_call, nullptr), XTC_E_INVAL);
  REQUIRE_EQ(xtc_cancel_hold(), XTC_E_INVAL);
  REQUIRE_EQ(xtc_cancel_allow(), XTC_E_INVAL);
  REQUIRE_EQ(xtc_yield_if_due(), 0);
}

CHECK("loop/waits-need-a-fiber",
      "A wait in thread code, a timer or a step is an error, not a hang") {
  const Scene scene;
  xtc_task_t* parked = scene.doomed_fiber([] { xtc_park(no_timeout); });
  require_no_stackful_waits();
  require_no_task();
  scene.step_task([&](xtc_task_t*) {
    require_no_stackful_waits();
    REQUIRE_EQ(outcome_of(parked), XTC_E_INVAL);
    scene.timer(0, [&] {
      require_no_stackful_waits();
      require_no_task();
      REQUIRE_EQ(outcome_of(parked), XTC_E_INVAL);
      REQUIRE_OK(xtc_cancel(parked));
    });
    return XTC_TASK_DONE;
  });
  scene.run();
}

CHECK("loop/parks-need-the-step", "Only a running step task can park itself") {
  const Scene scene;
  xtc_task_t* task = scene.step_task([](xtc_task_t*) { return XTC_TASK_DONE; });
  REQUIRE_EQ(xtc_task_park_on_timer(task, hour), XTC_E_INVAL);
  xtc_task_t* fiber = scene.fiber([] {
    REQUIRE_EQ(xtc_task_park_on_timer(xtc_task_current(), hour), XTC_E_INVAL);
    xtc_yield();
  });
  scene.step_task([&](xtc_task_t* self) {
    REQUIRE_EQ(xtc_task_park_on_timer(fiber, hour), XTC_E_INVAL);
    REQUIRE_EQ(xtc_task_park_on_task(self, nullptr), XTC_E_INVAL);
    REQUIRE_EQ(xtc_task_park_on_fd(self, -1, XTC_IO_READABLE), XTC_E_INVAL);
    return XTC_TASK_DONE;
  });
  scene.run();
}

CHECK("loop/no-reentry", "A loop cannot be run or freed from inside itself") {
  const Scene scene;
  const auto reenter = [&] {
    REQUIRE_EQ(xtc_loop_run(scene), XTC_E_INVAL);
    REQUIRE_EQ(xtc_loop_fini(scene), XTC_E_INVAL);
  };
  scene.fiber(reenter);
  scene.timer(0, reenter);
  scene.run();
}

CHECK("loop/error-texts", "Each code has a text of its own, and so has an unknown one") {
  for (int code = XTC_OK; code >= XTC_E_IO - 1; --code) {
    for (int other = XTC_OK; other > code; --other) {
      REQUIRE(std::string_view(xtc_strerror(code)) != xtc_strerror(other));
    }
  }
  REQUIRE_EQ(xtc_strerror(INT32_MIN), xtc_strerror(1));
  REQUIRE(*xtc_version_string() != '\0');
}

}  // namespace
}  // namespace xtc::guest
