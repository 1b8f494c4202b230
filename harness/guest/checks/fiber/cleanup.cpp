// Destructors and defers, however a fiber ends.
#include <exception>

#include "harness/guest/checks/fiber/c_frames.h"
#include "harness/guest/checks/support.hpp"

namespace xtc::guest {
namespace {

// Runs `body` up to its first wait, cancels it, and runs the loop to the end.
void cancel_at_first_wait(auto body) {
  const Scene scene;
  xtc_task_t* victim = scene.doomed_fiber(body);
  scene.fiber([&] { REQUIRE_OK(xtc_cancel(victim)); });
  scene.run();
  REQUIRE_EQ(outcome_of(victim), XTC_E_ABORTED);
}

void sleep_for_ever() { xtc_proc_sleep(hour); }

CHECK("fiber/defers", "Defers run last first when a fiber returns, before its awaiter wakes") {
  Log log;
  in_fiber([&] {
    log("got", result_of(here().fiber([&] {
          for (int i = 1; i <= 3; ++i) defer_call([&log, i] { log("defer", i); });
          defer_call([&] { defer_call([&] { log("nested"); }); });
          log("body");
          return 4;
        })));
  });
  REQUIRE_EQ(log, "body nested defer3 defer2 defer1 got4");
}

CHECK("fiber/defer-throws", "A defer that throws does not keep the others from running") {
  const Scene scene;
  Log log;
  scene.fiber([&] {
    defer_call([&] { log("first"); });
    defer_call([] { throw 1; });
    defer_call([&] { log("last"); });
  });
  scene.run();
  REQUIRE_EQ(log, "last first");
}

CHECK("fiber/cancel-runs-defers", "A cancel runs destructors and then defers, each last first") {
  Log log;
  cancel_at_first_wait([&] {
    defer_call([&] { log("defer1"); });
    defer_call([&] { log("defer2"); });
    const OnExit outer{[&] { log("local1"); }};
    const OnExit inner{[&] { log("local2"); }};
    sleep_for_ever();
  });
  REQUIRE_EQ(log, "local2 local1 defer2 defer1");
}

CHECK("fiber/cleanup-suspends", "A destructor or defer that a cancel runs may itself wait") {
  Log log;
  const auto wait_in_every_way = [&](const char* who) {
    REQUIRE_OK(xtc_cancel(xtc_task_current()));
    xtc_yield();
    const std::int64_t start = xtc_now_ns();
    REQUIRE_OK(xtc_proc_sleep(millisecond));
    REQUIRE_GE(xtc_now_ns() - start, millisecond);
    log(who, result_of(here().fiber([] { return 1; })));
  };
  cancel_at_first_wait([&] {
    defer_call([&] { wait_in_every_way("defer"); });
    const OnExit local{[&] { wait_in_every_way("local"); }};
    sleep_for_ever();
  });
  REQUIRE_EQ(log, "local1 defer1");
}

CHECK("fiber/cancel-during-cleanup",
      "A cancel does not cut short a destructor or defer that waits") {
  const Scene scene;
  Log log;
  xtc_task_t* deferring = scene.fiber([&] {
    defer_call([&] {
      xtc_yield();
      xtc_yield();
      log("defer");
    });
  });
  xtc_task_t* unwinding = scene.doomed_fiber([&] {
    try {
      const OnExit local{[&] {
        REQUIRE_OK(xtc_park(no_timeout));
        log("local");
      }};
      throw 1;
    } catch (int) {
    }
    sleep_for_ever();
  });
  scene.fiber([&] {
    REQUIRE_OK(xtc_cancel(deferring));
    REQUIRE_OK(xtc_cancel(unwinding));
    xtc_yield();
    xtc_yield();
    wake(unwinding);
  });
  scene.run();
  REQUIRE_EQ(log, "defer local");
}

CHECK("fiber/cancel-outlives-catch", "catch (...) cannot swallow a cancel for good") {
  int swallowed = 0;
  cancel_at_first_wait([&] {
    for (int i = 0; i < 3; ++i) {
      try {
        sleep_for_ever();
      } catch (const std::exception&) {
        fail("a cancel was caught as a std::exception");
      } catch (...) {
        ++swallowed;
      }
    }
    xtc_yield();
  });
  REQUIRE_EQ(swallowed, 3);
}

CHECK("fiber/cancel-swallowed-at-end",
      "A fiber that swallows a cancel and returns is still cancelled") {
  const Scene scene;
  xtc_task_t* stubborn = scene.fiber([] {
    try {
      sleep_for_ever();
    } catch (...) {
    }
  });
  scene.fiber([&] { REQUIRE_OK(xtc_cancel(stubborn)); });
  scene.run();
  REQUIRE_EQ(xtc_cancelled(stubborn), 1);
  REQUIRE_EQ(outcome_of(stubborn), XTC_E_ABORTED);
}

CHECK("fiber/cancel-in-catch",
      "A cancel inside a catch block destroys the exception being handled") {
  bool destroyed = false;
  cancel_at_first_wait([&] {
    try {
      throw OnExit{[&] { destroyed = true; }};
    } catch (...) {
      sleep_for_ever();
    }
  });
  REQUIRE(destroyed);
  REQUIRE(!std::current_exception());
}

CHECK("fiber/cancel-through-c", "A cancel unwinds C frames and runs their clean-up attributes") {
  int cleaned = 0;
  int returned = 0;
  cancel_at_first_wait([&] { call_through_c(sleep_for_ever, &cleaned, &returned); });
  REQUIRE_EQ(cleaned, 1);
  REQUIRE_EQ(returned, 0);
}

CHECK(
    "fiber/cancel-without-tables",
    "A frame without unwind tables ends the unwinding, but the defers run and the program lives") {
  for (int round = 0; round < 2; ++round) {
    Log log;
    int returned = 0;
    cancel_at_first_wait([&] {
      defer_call([&] {
        xtc_yield();
        log("defer");
      });
      call_without_unwind_tables(sleep_for_ever, &returned);
    });
    REQUIRE_EQ(log, "defer");
    REQUIRE_EQ(returned, 0);
    in_fiber([] { REQUIRE_EQ(std::uncaught_exceptions(), 0); });
  }
}

void swallow_a_rethrown_cancel() {
  try {
    try {
      sleep_for_ever();
    } catch (...) {
      throw;
    }
  } catch (...) {
  }
  sleep_for_ever();
}

CHECK("fiber/cancel-rethrown-without-tables",
      "Above a frame without unwind tables too, a rethrown and swallowed cancel comes again") {
  int returned = 0;
  cancel_at_first_wait([&] { call_without_unwind_tables(swallow_a_rethrown_cancel, &returned); });
  REQUIRE_EQ(returned, 0);
}

}  // namespace
}  // namespace xtc::guest
