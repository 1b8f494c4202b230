// The pool of threads for blocking calls.
#include <xtc_blocking.h>

#include <cerrno>

#include "harness/guest/checks/support.hpp"

namespace xtc::guest {
namespace {

template <class F>
int run_blocking(F function, int* result = nullptr) {
  const Callback<int, F> callback(function);
  return xtc_blocking_run(callback.call, callback.argument, result);
}

CHECK("exec/blocking-run",
      "A blocking call parks its fiber alone, and brings back result and errno") {
  const Scene scene;
  std::atomic<bool> other_ran = false;
  scene.fiber([&] {
    int result = 0;
    const int code = run_blocking(
        [&, loop_thread = thread_tag()] {
          REQUIRE(thread_tag() != loop_thread);
          wait_for(other_ran);
          errno = EDOM;
          return 12;
        },
        &result);
    REQUIRE_EQ(errno, EDOM);
    REQUIRE_OK(code);
    REQUIRE_EQ(result, 12);
    REQUIRE_EQ(run_blocking([] { throw 1; }), XTC_E_INTERNAL);
  });
  scene.fiber([&] { other_ran = true; });
  scene.run();
}

CHECK("exec/blocking-outside-fiber", "Thread code makes a blocking call itself") {
  int result = 0;
  REQUIRE_OK(run_blocking([caller = thread_tag()] { return thread_tag() == caller; }, &result));
  REQUIRE_EQ(result, 1);
}

CHECK("exec/blocking-pool-size", "The pool runs as many calls at once as its size, and restarts") {
  REQUIRE_LT(xtc_blocking_pool_size(0), 0);
  REQUIRE_LT(xtc_blocking_pool_size(1025), 0);
  for (const int size : {3, 1}) {
    REQUIRE_OK(xtc_blocking_pool_size(size));
    const Scene scene;
    std::atomic<int> inside = 0;
    std::atomic<bool> filled = false;
    for (int i = 0; i < 2 * size; ++i) {
      scene.fiber([&] {
        REQUIRE_OK(run_blocking([&] {
          const int now_inside = ++inside;
          REQUIRE_GE(size, now_inside);
          if (now_inside == size) filled = true;
          wait_for(filled);
          xtc_sleep_ns(500 * microsecond);
          --inside;
        }));
      });
    }
    scene.run();
    REQUIRE_EQ(xtc_blocking_pool_size(2), XTC_E_INVAL);
    xtc_blocking_shutdown();
  }
  xtc_blocking_shutdown();
}

CHECK("exec/blocking-cancel",
      "A cancel withdraws a queued call, and waits for one that has begun") {
  REQUIRE_OK(xtc_blocking_pool_size(1));
  const Scene scene;
  std::atomic<bool> begun = false;
  std::atomic<bool> may_end = false;
  bool ended = false;
  xtc_task_t* running = scene.doomed_fiber([&] {
    const OnExit local{[&] { REQUIRE(ended); }};
    run_blocking([&] {
      begun = true;
      wait_for(may_end);
      ended = true;
    });
  });
  xtc_task_t* queued =
      scene.doomed_fiber([] { run_blocking([] { fail("a withdrawn call ran"); }); });
  scene.fiber([&] {
    wait_for(begun);
    REQUIRE_OK(xtc_cancel(running));
    REQUIRE_OK(xtc_cancel(queued));
    REQUIRE_EQ(outcome_of(queued), XTC_E_ABORTED);
    REQUIRE_EQ(xtc_task_done(running), 0);
    may_end = true;
  });
  scene.run();
  xtc_blocking_shutdown();
}

CHECK("exec/blocking-fini", "xtc_loop_fini waits for a blocking call that has begun") {
  Scene scene;
  std::atomic<bool> begun = false;
  bool ended = false;
  scene.doomed_fiber([&] {
    run_blocking([&] {
      begun = true;
      xtc_sleep_ns(2 * millisecond);
      ended = true;
    });
    xtc_park(no_timeout);
  });
  scene.fiber([&] {
    wait_for(begun);
    REQUIRE_OK(xtc_loop_stop(scene));
  });
  REQUIRE_OK(xtc_loop_run(scene));
  scene.close();
  REQUIRE(ended);
}

}  // namespace
}  // namespace xtc::guest
