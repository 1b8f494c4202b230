// A loop and other threads.
#include "harness/guest/checks/support.hpp"

namespace xtc::guest {
namespace {

// Does `action` on another thread while the loop waits with nothing else to do, then checks that
// the run returns.
void run_until_thread_does(const Scene& scene, auto action) {
  std::atomic<bool> running = false;
  scene.fiber([&] { running = true; });
  const Thread thread([&] {
    wait_for(running);
    REQUIRE_OK(xtc_sleep_ns(millisecond));
    action();
  });
  REQUIRE_OK(xtc_loop_run(scene));
}

CHECK("loop/thread-wakes",
      "A wait that another thread can end is no deadlock, and its wake arrives",
      .per_poller = true) {
  const Scene scene;
  xtc_task_t* fiber = scene.fiber([] { REQUIRE_OK(xtc_park(no_timeout)); });
  scene.fiber([&] { REQUIRE_OK(outcome_of(fiber)); });
  run_until_thread_does(scene, [&] { wake(fiber); });

  int steps = 0;
  xtc_task_t* task =
      scene.step_task([&](xtc_task_t*) { return ++steps == 1 ? XTC_TASK_PENDING : XTC_TASK_DONE; });
  xtc_waker_t waker;
  REQUIRE_OK(xtc_task_waker(task, &waker));
  run_until_thread_does(scene, [&] { REQUIRE_OK(xtc_waker_wake(&waker)); });
  REQUIRE_EQ(steps, 2);
}

CHECK("loop/thread-wake-before-park",
      "A wake from another thread is there for the very next park") {
  in_fiber([] {
    for (const std::int64_t timeout : {no_timeout, std::int64_t{0}}) {
      {
        const Thread thread([self = xtc_task_current()] { wake(self); });
      }
      REQUIRE_OK(xtc_park(timeout));
    }
  });
}

CHECK("loop/thread-cancels",
      "Another thread cancels a sleeper, which cleans up on its own thread") {
  const Scene scene;
  const void* cleaned_on = nullptr;
  xtc_task_t* sleeper = scene.doomed_fiber([&] {
    const OnExit local{[&] { cleaned_on = thread_tag(); }};
    xtc_proc_sleep(hour);
  });
  run_until_thread_does(scene, [&] { REQUIRE_OK(xtc_cancel(sleeper)); });
  REQUIRE(cleaned_on == thread_tag());
}

CHECK("loop/thread-stops", "Another thread stops a loop that waits", .per_poller = true) {
  const Scene scene;
  scene.doomed_fiber([] { xtc_proc_sleep(hour); });
  run_until_thread_does(scene, [&] { REQUIRE_OK(xtc_loop_stop(scene)); });
  REQUIRE_EQ(xtc_loop_live(scene), 1);
}

CHECK("loop/thread-reaches-busy-loop", "Fibers that only yield do not keep other threads out") {
  const Scene scene;
  xtc_task_t* spinner = scene.doomed_fiber([] {
    for (;;) xtc_yield();
  });
  run_until_thread_does(scene, [&] { REQUIRE_OK(xtc_loop_stop(scene)); });
  run_until_thread_does(scene, [&] { REQUIRE_OK(xtc_cancel(spinner)); });
}

CHECK("loop/thread-spawns", "Another thread spawns a fiber, blocks on it and releases it") {
  const Scene scene;
  const void* const loop_thread = thread_tag();
  xtc_task_t* keeper = scene.fiber([] { REQUIRE_OK(xtc_park(no_timeout)); });
  run_until_thread_does(scene, [&] {
    for (int i = 0; i < 20; ++i) {
      xtc_task_t* task = scene.fiber([&, i] {
        REQUIRE(thread_tag() == loop_thread);
        return i;
      });
      REQUIRE_EQ(result_of(task), i);
      REQUIRE_EQ(xtc_task_done(task), 1);
      REQUIRE_OK(xtc_task_release(task));
    }
    wake(keeper);
  });
}

CHECK("loop/thread-refused", "Another thread cannot run, free or set timers on a running loop") {
  const Scene scene;
  xtc_timer_t* timer = scene.timer(hour, [] {});
  run_until_thread_does(scene, [&] {
    REQUIRE_EQ(xtc_loop_run(scene), XTC_E_INVAL);
    REQUIRE_EQ(xtc_loop_fini(scene), XTC_E_INVAL);
    REQUIRE_EQ(xtc_timer_set(scene, 0, idle_call, nullptr, nullptr), XTC_E_INVAL);
    REQUIRE_OK(xtc_timer_cancel(timer));
  });
}

CHECK("loop/stays-on-thread", "A loop may move to another thread, but not with a started fiber") {
  const Scene scene;
  scene.fiber(xtc_yield);
  {
    const Thread thread([&] { scene.run(); });
  }
  xtc_task_t* started = scene.fiber([&] {
    REQUIRE_OK(xtc_loop_stop(scene));
    REQUIRE_OK(xtc_park(no_timeout));
  });
  REQUIRE_OK(xtc_loop_run(scene));
  {
    const Thread thread([&] {
      wake(started);
      REQUIRE_EQ(xtc_loop_run(scene), XTC_E_INVAL);
    });
  }
  scene.run();
}

CHECK("loop/await-across-loops", "A fiber awaits a task on another thread's loop") {
  const Scene home;
  const Scene away;
  xtc_task_t* remote = away.fiber([] { return xtc_park(no_timeout) + 11; });
  xtc_task_t* quitter = home.doomed_fiber([&] { outcome_of(remote); });
  home.fiber([&] { REQUIRE_EQ(result_of(remote), 11); });
  home.fiber([&] {
    REQUIRE_OK(xtc_cancel(quitter));
    REQUIRE_EQ(outcome_of(quitter), XTC_E_ABORTED);
    wake(remote);
  });
  const Thread thread([&] { away.run(); });
  home.run();
}

CHECK("loop/thread-races-fini", "Wakes, cancels and sends that race xtc_loop_fini do no harm") {
  for (int round = 0; round < 5; ++round) {
    Scene scene;
    xtc_task_t* fiber = scene.doomed_fiber([] {
      for (;;) xtc_park(no_timeout);
    });
    const xtc_pid_t process = scene.doomed_process([] {
      for (;;) receive_text();
    });
    xtc_task_t* victim = scene.doomed_fiber([] { xtc_proc_sleep(hour); });
    xtc_waker_t waker;
    REQUIRE_OK(xtc_task_waker(fiber, &waker));
    scene.fiber([&] {
      REQUIRE_EQ(outcome_of(victim), XTC_E_ABORTED);
      REQUIRE_OK(xtc_loop_stop(scene));
    });
    const Thread thread([&] {
      while (xtc_send(process, "x", 1) != XTC_E_INVAL) {
        REQUIRE_OK(xtc_waker_wake(&waker));
        xtc_cancel(victim);
      }
    });
    REQUIRE_OK(xtc_loop_run(scene));
    scene.close();
  }
}

}  // namespace
}  // namespace xtc::guest
