// Taking turns.
#include "harness/guest/build_traits.hpp"
#include "harness/guest/checks/support.hpp"

namespace xtc::guest {
namespace {

CHECK("fiber/interleave", "Two fibers that log and yield three times give A1 B1 A2 B2 A3 B3") {
  const Scene scene;
  Log log;
  for (const char* name : {"A", "B"}) {
    scene.fiber([&log, name] {
      for (int i = 1; i <= 3; ++i) {
        log(name, i);
        xtc_yield();
      }
    });
  }
  REQUIRE_EQ(xtc_loop_live(scene), 2);
  REQUIRE_EQ(log, "");
  scene.run();
  REQUIRE_EQ(log, "A1 B1 A2 B2 A3 B3");
}

CHECK("fiber/argument-and-result", "A fiber gets its argument and returns a whole intptr_t") {
  const Scene scene;
  const auto invert = [](void* argument) {
    xtc_yield();
    return ~reinterpret_cast<std::intptr_t>(argument);
  };
  for (const std::intptr_t value : {INTPTR_MIN, std::intptr_t{0}, INTPTR_MAX / 3}) {
    xtc_task_t* task = nullptr;
    REQUIRE_OK(xtc_async(scene, invert, reinterpret_cast<void*>(value), &task));
    scene.run();
    REQUIRE_EQ(result_of(task), ~value);
  }
}

CHECK("fiber/spawn-queues", "A fiber spawned by a fiber goes to the back of the run queue") {
  const Scene scene;
  Log log;
  scene.fiber([&] {
    scene.fiber([&] { log("child"); });
    log("parent");
    xtc_yield();
    log("parent-again");
  });
  scene.fiber([&] { log("sibling"); });
  scene.run();
  REQUIRE_EQ(log, "parent sibling child parent-again");
}

CHECK("fiber/yield-alone", "A yield with no other fiber, or outside any, just returns") {
  xtc_yield();
  in_fiber([] {
    xtc_task_t* const self = xtc_task_current();
    for (int i = 0; i < 200; ++i) xtc_yield();
    REQUIRE(self != nullptr && xtc_task_current() == self);
  });
  xtc_yield();
}

[[gnu::noinline]] long sum_while_yielding(int depth, long seed) {
  volatile long local = seed + depth;
  xtc_yield();
  const long below = depth == 0 ? 0 : sum_while_yielding(depth - 1, seed);
  xtc_yield();
  return below + local;
}

CHECK("fiber/frozen-mid-call", "Frames 40 calls deep are untouched while other fibers run") {
  const Scene scene;
  for (const long seed : {1000, 2000, 3000}) {
    scene.fiber([seed] { REQUIRE_EQ(sum_while_yielding(39, seed), 40 * seed + 39 * 40 / 2); });
  }
  scene.run();
}

CHECK("fiber/ten-thousand", "10,000 fibers are alive at once, and keep their order") {
  // ThreadSanitizer has room for 8,128.
  constexpr int count = sanitized ? 1000 : 10'000;
  const Scene scene;
  int turns = 0;
  for (int seat = 0; seat < count; ++seat) {
    scene.fiber([&turns, seat] {
      REQUIRE_EQ(turns++, seat);
      xtc_yield();
      REQUIRE_EQ(turns++, count + seat);
    });
  }
  REQUIRE_EQ(xtc_loop_live(scene), count);
  scene.run();
}

CHECK("fiber/sleep-lets-others-run",
      "xtc_proc_sleep parks one fiber; xtc_sleep_ns stalls them all") {
  const Scene scene;
  Log log;
  scene.fiber([&] {
    const std::int64_t start = xtc_now_ns();
    REQUIRE_OK(xtc_sleep_ns(millisecond));
    REQUIRE_GE(xtc_now_ns() - start, millisecond);
    log("blocked");
    REQUIRE_OK(xtc_proc_sleep(millisecond));
    log("slept");
    scene.fiber([&] { log("third"); });
    REQUIRE_OK(xtc_proc_sleep(0));
    log("yielded");
  });
  scene.fiber([&] { log("other"); });
  scene.run();
  REQUIRE_EQ(log, "blocked other slept third yielded");
}

CHECK("fiber/yield-budget", "A fiber over its budget is told so, and xtc_yield_if_due yields") {
  const Scene scene;
  bool other_ran = false;
  scene.fiber([&] {
    REQUIRE_OK(xtc_sleep_ns(millisecond));
    REQUIRE_EQ(xtc_yield_check(), 0);
    xtc_yield_set_budget(scene, hour);
    REQUIRE_EQ(xtc_yield_if_due(), 0);
    REQUIRE_EQ(xtc_yield_due_count(scene), 0);

    xtc_yield_set_budget(scene, 100 * microsecond);
    while (xtc_yield_check() == 0) {
    }
    REQUIRE(!other_ran);
    REQUIRE_EQ(xtc_yield_if_due(), 1);
    REQUIRE(other_ran);
    REQUIRE_EQ(xtc_yield_due_count(scene), 2);
  });
  scene.fiber([&] { other_ran = true; });
  scene.run();
  REQUIRE_EQ(xtc_yield_check(), 0);
}

CHECK("fiber/yield-budget-renews", "Each turn has a whole budget, counted from its start") {
  constexpr std::int64_t budget = 500 * microsecond;
  const Scene scene;
  xtc_yield_set_budget(scene, budget);
  std::int64_t handed_over = xtc_now_ns();
  for (int i = 0; i < 2; ++i) {
    scene.fiber([&] {
      for (int turn = 0; turn < 3; ++turn) {
        while (xtc_yield_check() == 0) {
        }
        REQUIRE_GE(xtc_now_ns() - handed_over, budget);
        handed_over = xtc_now_ns();
        xtc_yield();
      }
      REQUIRE_OK(xtc_sleep_ns(2 * budget));
      REQUIRE_EQ(xtc_yield_check(), 1);
    });
  }
  scene.run();
}

}  // namespace
}  // namespace xtc::guest
