// Waiting for another task, and the handle that names it.
#include "harness/guest/checks/support.hpp"

namespace xtc::guest {
namespace {

CHECK("fiber/await-in-fiber", "Await in a fiber suspends it until the task ends") {
  Log log;
  in_fiber([&] {
    xtc_task_t* child = here().fiber([&] {
      REQUIRE_OK(xtc_proc_sleep(millisecond));
      log("child");
      return 42;
    });
    here().fiber([&] { log("bystander"); });
    REQUIRE_EQ(xtc_task_done(child), 0);
    log("got", result_of(child));
    REQUIRE_EQ(xtc_task_done(child), 1);
  });
  REQUIRE_EQ(log, "bystander child got42");
}

CHECK("fiber/await-after-run", "Await after the run reads the result, as often as asked") {
  const Scene scene;
  xtc_task_t* task = scene.fiber([] {
    xtc_yield();
    return 42;
  });
  scene.run();
  REQUIRE_EQ(result_of(task), 42);
  REQUIRE_OK(xtc_await(task, nullptr));
  REQUIRE_EQ(result_of(task), 42);
}

CHECK("fiber/await-drives-loop", "Await in thread code runs the loop until that task ends, only") {
  const Scene scene;
  bool released = false;
  scene.fiber([&] {
    while (!released) xtc_yield();
  });
  xtc_task_t* task = scene.fiber([] {
    REQUIRE_OK(xtc_proc_sleep(millisecond));
    return 7;
  });
  REQUIRE_EQ(result_of(task), 7);
  REQUIRE_EQ(xtc_loop_live(scene), 1);
  released = true;
  scene.run();
}

CHECK("fiber/await-stopped", "A stop ends an await in thread code, and a later one goes on") {
  const Scene scene;
  xtc_task_t* task = scene.fiber([&] {
    REQUIRE_OK(xtc_loop_stop(scene));
    REQUIRE_OK(xtc_park(no_timeout));
    return 7;
  });
  REQUIRE_EQ(outcome_of(task), XTC_E_AGAIN);
  wake(task);
  REQUIRE_EQ(result_of(task), 7);
}

CHECK("fiber/await-many", "Several fibers await one task, and wake in the order they came") {
  const Scene scene;
  Log log;
  xtc_task_t* shared = scene.fiber([] {
    xtc_yield();
    return 9;
  });
  for (const char* name : {"a", "b", "c"}) {
    scene.fiber([&log, shared, name] { log(name, result_of(shared)); });
  }
  scene.run();
  REQUIRE_EQ(log, "a9 b9 c9");
}

std::intptr_t fibonacci_by_fibers(int n) {
  if (n < 2) return n;
  xtc_task_t* left = here().fiber([n] { return fibonacci_by_fibers(n - 1); });
  xtc_task_t* right = here().fiber([n] { return fibonacci_by_fibers(n - 2); });
  const std::intptr_t sum = result_of(right) + result_of(left);
  REQUIRE_OK(xtc_task_release(left));
  REQUIRE_OK(xtc_task_release(right));
  return sum;
}

CHECK("fiber/fan-out", "Work fans out over a tree of fibers and joins back") {
  in_fiber([] { REQUIRE_EQ(fibonacci_by_fibers(10), 55); });
}

CHECK("fiber/await-self", "A fiber that awaits itself gets XTC_E_DEADLK") {
  in_fiber([] { REQUIRE_EQ(outcome_of(xtc_task_current()), XTC_E_DEADLK); });
}

CHECK("fiber/release-early",
      "A released task runs on, and those that already wait get its result") {
  const Scene scene;
  xtc_task_t* task = scene.fiber([] {
    xtc_yield();
    return 5;
  });
  scene.fiber([&] { REQUIRE_EQ(result_of(task), 5); });
  scene.fiber([&] {
    REQUIRE_OK(xtc_task_release(task));
    REQUIRE_EQ(xtc_task_release(task), XTC_E_INVAL);
  });
  scene.run();
  REQUIRE_EQ(outcome_of(task), XTC_E_INVAL);
}

CHECK("fiber/release-by-first-awaiter", "An awaiter that releases a task robs no other awaiter") {
  const Scene scene;
  xtc_task_t* task = scene.fiber([] {
    xtc_yield();
    return 5;
  });
  scene.fiber([&] {
    REQUIRE_EQ(result_of(task), 5);
    REQUIRE_OK(xtc_task_release(task));
    scene.fiber([] { return 6; });
  });
  scene.fiber([&] { REQUIRE_EQ(result_of(task), 5); });
  scene.run();
}

void require_stale(xtc_task_t* task) {
  xtc_waker_t waker;
  REQUIRE_EQ(outcome_of(task), XTC_E_INVAL);
  REQUIRE_EQ(xtc_cancel(task), XTC_E_INVAL);
  REQUIRE_EQ(xtc_task_done(task), XTC_E_INVAL);
  REQUIRE_EQ(xtc_task_waker(task, &waker), XTC_E_INVAL);
  REQUIRE_EQ(xtc_task_release(task), XTC_E_INVAL);
  REQUIRE(xtc_cancelled(task) != 1);
}

CHECK("fiber/stale-handle", "A released handle never reaches the tasks that come after it") {
  const Scene scene;
  xtc_task_t* stale = scene.fiber([] {});
  scene.run();
  REQUIRE_OK(xtc_task_release(stale));
  for (int i = 0; i < 300; ++i) {
    xtc_task_t* fresh = scene.fiber([i] { return i; });
    require_stale(stale);
    REQUIRE_EQ(result_of(fresh), i);
    REQUIRE_OK(xtc_task_release(fresh));
  }
}

CHECK("fiber/handle-after-fini",
      "A handle is stale once its loop is gone, also beside a new loop") {
  xtc_task_t* stale = nullptr;
  {
    const Scene first;
    stale = first.fiber([] {});
    first.run();
  }
  require_stale(stale);
  const Scene second;
  for (int i = 0; i < 100; ++i) second.fiber([] {});
  require_stale(stale);
  second.run();
}

CHECK("fiber/no-handle-kept", "With a null `out`, nothing is kept of a fiber that has ended") {
  const Scene scene;
  xtc_task_t* self = nullptr;
  const auto tell = [](void* out) -> std::intptr_t {
    *static_cast<xtc_task_t**>(out) = xtc_task_current();
    return 0;
  };
  REQUIRE_OK(xtc_async(scene, tell, &self, nullptr));
  scene.run();
  REQUIRE(self != nullptr);
  require_stale(self);
}

}  // namespace
}  // namespace xtc::guest
