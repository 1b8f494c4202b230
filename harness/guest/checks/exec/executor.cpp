// One loop per thread.
#include <xtc_exec.h>

#include "harness/guest/checks/support.hpp"

namespace xtc::guest {
namespace {

class Pool {
 public:
  explicit Pool(int loops) { REQUIRE_OK(xtc_exec_init(&exec_, loops)); }
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() {
    REQUIRE_OK(xtc_exec_fini(exec_));
    REQUIRE_EQ(unfinished_bodies.load(), 0);
  }
  operator xtc_exec_t*() const { return exec_; }

  Cast on(int index) const { return Cast(xtc_exec_loop(exec_, index)); }

  // A fiber that may go to any loop.
  xtc_task_t* anywhere(auto body) const {
    auto counted = must_return(body);
    const Callback<std::intptr_t, decltype(counted)> callback(counted);
    xtc_task_t* task = nullptr;
    REQUIRE_OK(xtc_exec_async(exec_, callback.call, callback.argument, &task));
    return task;
  }

  void run() const { REQUIRE_OK(xtc_exec_run(exec_)); }

 private:
  xtc_exec_t* exec_ = nullptr;
};

std::intptr_t report_loop(void*) { return xtc_exec_loop_id(); }

int record_loop(xtc_task_t*, void* id) {
  *static_cast<int*>(id) = xtc_exec_loop_id();
  return XTC_TASK_DONE;
}

CHECK("exec/loop-per-thread",
      "Each loop has a thread and an index, and they run at the same time") {
  const Pool pool(3);
  REQUIRE_EQ(xtc_exec_n_loops(pool), 3);
  REQUIRE_EQ(xtc_exec_loop_id(), -1);
  std::atomic<bool> arrived[3] = {};
  for (int i = 0; i < 3; ++i) {
    pool.on(i).fiber([&, i] {
      REQUIRE_EQ(xtc_exec_loop_id(), i);
      arrived[i] = true;
      for (const auto& other : arrived) wait_for(other);
    });
  }
  pool.run();
  in_fiber([] { REQUIRE_EQ(xtc_exec_loop_id(), -1); });
  REQUIRE_GE(xtc_exec_n_loops(Pool(0)), 1);
}

CHECK("exec/spawn", "Fibers and step tasks all run, and an empty or repeated run returns") {
  const Pool pool(2);
  pool.run();
  for (int round = 0; round < 2; ++round) {
    xtc_task_t* fibers[20];
    int ids[20];
    for (int i = 0; i < 20; ++i) {
      fibers[i] = pool.anywhere([i] { return xtc_proc_sleep(i * microsecond) + i; });
      ids[i] = -1;
      REQUIRE_OK(xtc_exec_spawn(pool, record_loop, &ids[i], nullptr));
    }
    pool.run();
    for (int i = 0; i < 20; ++i) {
      REQUIRE_EQ(xtc_task_done(fibers[i]), 1);
      REQUIRE_EQ(result_of(fibers[i]), i);
      REQUIRE(ids[i] == 0 || ids[i] == 1);
    }
  }
}

CHECK("exec/pinned", "A task spawned on one loop stays there, though it is busy and another idle") {
  const Pool pool(2);
  pool.on(0).fiber([] { REQUIRE_OK(xtc_sleep_ns(3 * millisecond)); });
  xtc_task_t* fiber = nullptr;
  int id = -1;
  REQUIRE_OK(xtc_exec_async_on(pool, 0, report_loop, nullptr, &fiber));
  REQUIRE_OK(xtc_exec_spawn_on(pool, 0, record_loop, &id, nullptr));
  pool.run();
  REQUIRE_EQ(result_of(fiber), 0);
  REQUIRE_EQ(id, 0);
}

CHECK("exec/moves-unstarted", "An idle loop takes tasks that a blocked loop has not started") {
  const Pool pool(2);
  std::atomic<bool> finished[10] = {};
  pool.on(0).fiber([&] {
    for (auto& flag : finished) pool.anywhere([&] { flag = true; });
    for (const auto& flag : finished) wait_for(flag);
  });
  pool.run();
}

CHECK("exec/started-stays", "A fiber that has started stays on its thread, also from run to run") {
  const Pool pool(3);
  std::atomic<bool> second_run = false;
  for (int i = 0; i < 30; ++i) {
    pool.anywhere([&, i] {
      const void* const thread = thread_tag();
      const int loop = xtc_exec_loop_id();
      // Uneven lives leave some loops idle while others are busy.
      for (int turn = 0; loop == 0 ? !second_run : turn < i; ++turn) {
        REQUIRE_OK(xtc_proc_sleep(turn % 2 * 100 * microsecond));
        REQUIRE(thread_tag() == thread && xtc_exec_loop_id() == loop);
      }
    });
  }
  pool.on(1).timer(3 * millisecond, [&] { REQUIRE_OK(xtc_exec_stop(pool)); });
  pool.run();
  second_run = true;
  pool.run();
}

CHECK("exec/lasts-until-all-idle", "A run goes on while work hops from loop to loop",
      .per_poller = true) {
  struct Relay {
    Pool pool{2};
    int hops = 0;

    static std::intptr_t hop(void* self) {
      auto& relay = *static_cast<Relay*>(self);
      if (++relay.hops == 40) return 0;
      return xtc_exec_async_on(relay.pool, relay.hops % 2, hop, self, nullptr);
    }
  } relay;
  REQUIRE_OK(xtc_exec_async_on(relay.pool, 0, Relay::hop, &relay, nullptr));
  relay.pool.run();
  REQUIRE_EQ(relay.hops, 40);
}

CHECK("exec/await", "Await crosses loops, and in thread code it drives the executor") {
  const Pool pool(2);
  xtc_task_t* outer = pool.on(0).fiber([&] {
    std::intptr_t sum = 0;
    for (int i = 1; i <= 10; ++i) {
      sum += result_of(pool.on(1).fiber([i] { return i; }));
      sum += result_of(pool.anywhere([i] { return i; }));
    }
    return sum;
  });
  REQUIRE_EQ(result_of(outer), 110);
}

CHECK("exec/deadlock", "Fibers on two loops that await each other give XTC_E_DEADLK") {
  const Pool pool(2);
  xtc_task_t* second = nullptr;
  xtc_task_t* first = pool.on(0).fiber([&] { outcome_of(second); });
  second = pool.on(1).doomed_fiber([&] { outcome_of(first); });
  REQUIRE_EQ(xtc_exec_run(pool), XTC_E_DEADLK);
  REQUIRE_OK(xtc_cancel(second));
  pool.run();
}

CHECK("exec/stop-and-fini", "A stop ends the run; fini then cancels each fiber on its own thread") {
  std::atomic<int> cleaned = 0;
  {
    const Pool pool(2);
    std::atomic<bool> started[2] = {};
    for (int i = 0; i < 2; ++i) {
      pool.on(i).doomed_fiber([&, i] {
        defer_call([&, thread = thread_tag()] { cleaned += thread_tag() == thread; });
        started[i] = true;
        xtc_proc_sleep(hour);
      });
    }
    const Thread stopper([&] {
      for (const auto& flag : started) wait_for(flag);
      REQUIRE_OK(xtc_exec_stop(pool));
    });
    pool.run();
    REQUIRE_OK(xtc_exec_stop(pool));
    pool.run();
    REQUIRE_EQ(cleaned.load(), 0);
  }
  REQUIRE_EQ(cleaned.load(), 2);
}

CHECK("exec/cancel-unstarted",
      "A movable task that is cancelled, or never run, still has its on_end") {
  std::atomic<int> ends = 0;
  {
    const Pool pool(2);
    const auto spawn = [&] {
      xtc_task_t* task = nullptr;
      REQUIRE_OK(xtc_exec_async_with(
          pool, [](void*) -> std::intptr_t { fail("a cancelled fiber started"); }, &ends,
          [](void* count) { ++*static_cast<std::atomic<int>*>(count); }, &task));
      return task;
    };
    xtc_task_t* cancelled = spawn();
    REQUIRE_OK(xtc_cancel(cancelled));
    pool.run();
    REQUIRE_EQ(outcome_of(cancelled), XTC_E_ABORTED);
    for (int i = 0; i < 4; ++i) spawn();
  }
  REQUIRE_EQ(ends.load(), 5);
}

CHECK("exec/bad-arguments", "Null arguments, wrong indices and wrong contexts are errors") {
  xtc_exec_t* none = nullptr;
  REQUIRE_EQ(xtc_exec_init(nullptr, 1), XTC_E_INVAL);
  REQUIRE_LT(xtc_exec_init(&none, -1), 0);
  REQUIRE_LT(xtc_exec_init(&none, 1025), 0);
  REQUIRE_EQ(xtc_exec_run(none), XTC_E_INVAL);
  REQUIRE_EQ(xtc_exec_stop(none), XTC_E_INVAL);
  REQUIRE_EQ(xtc_exec_fini(none), XTC_E_INVAL);
  REQUIRE_EQ(xtc_exec_async(none, idle_fiber, nullptr, nullptr), XTC_E_INVAL);
  REQUIRE(xtc_exec_loop(none, 0) == nullptr);

  const Pool pool(2);
  REQUIRE_EQ(xtc_exec_async(pool, nullptr, nullptr, nullptr), XTC_E_INVAL);
  REQUIRE_EQ(xtc_exec_spawn(pool, nullptr, nullptr, nullptr), XTC_E_INVAL);
  for (const int index : {-1, 2}) {
    REQUIRE(xtc_exec_loop(pool, index) == nullptr);
    REQUIRE_LT(xtc_exec_async_on(pool, index, idle_fiber, nullptr, nullptr), 0);
    REQUIRE_LT(xtc_exec_spawn_on(pool, index, idle_step, nullptr, nullptr), 0);
  }
  REQUIRE_EQ(xtc_loop_run(pool.on(0)), XTC_E_INVAL);
  REQUIRE_EQ(xtc_loop_fini(pool.on(0)), XTC_E_INVAL);
  pool.anywhere([&] {
    REQUIRE_EQ(xtc_exec_run(pool), XTC_E_INVAL);
    REQUIRE_EQ(xtc_exec_fini(pool), XTC_E_INVAL);
  });
  pool.run();
}

}  // namespace
}  // namespace xtc::guest
