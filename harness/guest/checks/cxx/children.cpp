// A child has ended before its Task's destructor returns, whoever owns it.
#include <vector>

#include "harness/guest/checks/cxx/support.hpp"

namespace xtc::guest {
namespace {

// Drops its child, which needs the loop for its clean-up, at the end of the scope.
class SlowChild {
 public:
  explicit SlowChild(
      LoopRef loop, void (*in_clean_up)() = [] {})
      : task_(loop.spawn([this, in_clean_up] {
          const OnExit guard{[&] {
            in_clean_up();
            sleep_for(200us);
            has_ended_ = true;
          }};
          has_started = true;
          sleep_for(1h);
        })) {}
  ~SlowChild() {
    task_ = {};
    REQUIRE(has_ended_);
  }

  std::atomic<bool> has_started{false};

 private:
  bool has_ended_ = false;
  Task<> task_;
};

Stackless<> own_slow_child(LoopRef loop, int& dropped, void (*in_clean_up)() = [] {}) {
  {
    const SlowChild child(loop, in_clean_up);
    while (!child.has_started) co_await co::sleep_for(50us);
  }
  ++dropped;
}

CHECK("stackless/drop-waits", "A child ends before its stackless parent, or a callback, goes on") {
  const LoopThread other;
  const Loop loop;
  int dropped = 0;
  loop.spawn(own_slow_child(loop, dropped)).get();
  loop.spawn(own_slow_child(other, dropped)).get();
  std::optional<SlowChild> child(std::in_place, loop);
  loop.spawn([] {}).get();
  const Timer timer = loop.after(0s, [&] { child.reset(), ++dropped; });
  loop.run();
  REQUIRE_EQ(dropped, 3);
}

CHECK("stackless/drop-many", "Hundreds of stackless parents can wait for their children at once") {
  constexpr int parents = 300;
  const Loop loop;
  int dropped = 0;
  for (int parent = 0; parent < parents; ++parent)
    loop.spawn(own_slow_child(loop, dropped)).detach();
  loop.run();
  REQUIRE_EQ(dropped, parents);
}

Stackless<> own_chain(int depth, int& ended, Semaphore& built) {
  const OnExit guard{[&] { REQUIRE_EQ(ended++, depth); }};
  const Task<> child = depth > 0 ? spawn(own_chain(depth - 1, ended, built)) : Task<>();
  if (depth == 0) built.release();
  co_await co::sleep_for(1h);
}

CHECK("stackless/drop-deep", "A long chain of owners ends from its far end, on bounded stacks") {
  constexpr int depth = 1500;
  in_fiber([] {
    int ended = 0;
    Semaphore built(0);
    Task<> root = spawn(own_chain(depth, ended, built));
    built.acquire();
    root = {};
    REQUIRE_EQ(ended, depth + 1);
  });
}

Stackless<> own_and_drop_meanwhile(LoopRef for_child) {
  static Semaphore is_dropping(0);
  int dropped = 0;
  {
    const Task<> child = spawn(own_slow_child(for_child, dropped, [] { is_dropping.release(); }));
    co_await co::acquire(is_dropping);
  }
  REQUIRE_EQ(dropped, 1);
}

CHECK("stackless/drop-while-dropping", "A parent waits for a child that is waiting for its own") {
  const LoopThread other;
  const Loop loop;
  loop.spawn(own_and_drop_meanwhile(loop)).get();
  loop.spawn(own_and_drop_meanwhile(other)).get();

  stage("when a timer's callback is the parent");
  static Task<> child;
  static int dropped = 0;
  static Timer timer;
  child = loop.spawn(own_slow_child(loop, dropped, [] {
    timer = this_loop().after(0s, [] {
      child = {};
      REQUIRE_EQ(dropped++, 1);
    });
  }));
  loop.run();
  REQUIRE_EQ(dropped, 2);
}

Stackless<> own_a_child_that_awaits_me(LoopRef loop, int& status) {
  Semaphore started(0);
  const Task<> child = loop.spawn([&, parent = xtc_task_current()] {
    const CancelHold hold;
    started.release();
    status = xtc_await(parent, nullptr);
  });
  co_await co::acquire(started);
}

CHECK("stackless/drop-cycle", "A dropped child that awaits its owner is told of the deadlock") {
  int status = XTC_OK;
  const Loop loop;
  loop.spawn(own_a_child_that_awaits_me(loop, status)).get();
  REQUIRE_EQ(std::exchange(status, XTC_OK), XTC_E_DEADLK);
  stage("across an executor's loops");
  const Executor executor(2);
  executor.loop(0).spawn(own_a_child_that_awaits_me(executor.loop(1), status)).get();
  REQUIRE_EQ(status, XTC_E_DEADLK);
}

CHECK("stackless/drop-under-stop",
      "A stop waits until a dropped child has ended, and is not lost") {
  const auto test = [](const auto& runner, LoopRef for_parent, LoopRef for_child) {
    int dropped = 0;
    const Task<> sleeper = for_child.spawn([] { sleep_for(1h); });
    const Task<> parent =
        for_parent.spawn(own_slow_child(for_child, dropped, [] { this_loop().stop(); }));
    runner.run();
    REQUIRE_EQ(dropped, 1);
    REQUIRE(!sleeper.done());
  };
  const Loop loop;
  test(loop, loop, loop);
  const Executor executor(3);
  for (int round = 0; round < 5; ++round) test(executor, executor.loop(0), executor.loop(1));
}

Stackless<> keep_slow_child(LoopRef loop, Semaphore& started) {
  const SlowChild child(loop);
  while (!child.has_started) co_await co::sleep_for(50us);
  started.release();
  co_await co::sleep_for(1h);
}

CHECK("stackless/drop-in-fini", "Children end before their parents while the loops are freed too") {
  Semaphore started(0);
  const auto test = [&](LoopRef for_parent, LoopRef for_child) {
    for_parent.spawn(keep_slow_child(for_child, started)).detach();
    for_parent.spawn([&] { started.acquire(); }).get();
  };
  const Loop loop;
  test(loop, loop);
  const Executor executor(2);
  test(executor.loop(0), executor.loop(1));
}

CHECK("fiber/cancel-in-noexcept",
      "A cancel that meets noexcept ends the program, naming the cure") {
  expect_death({"noexcept", "xtc::CancelHold"});
  in_fiber([] {
    const Task<> task = spawn([] { []() noexcept { sleep_for(1h); }(); });
    yield();
  });
}

CHECK("fiber/wait-in-static", "Two fibers in a static's initialiser end the program, naming why") {
#if defined(__GLIBC__) && defined(__GLIBCXX__) && !defined(__SANITIZE_THREAD__)
  expect_death({"static variable's initialiser", "xtc::Mutex"});
  const Loop loop;
  for (int fiber = 0; fiber < 2; ++fiber) {
    loop.spawn([] { [[maybe_unused]] static const bool is_set = (sleep_for(1h), true); }).detach();
  }
  loop.run();
#else
  skip("this C++ runtime blocks the thread there, and tells nobody");
#endif
}

}  // namespace
}  // namespace xtc::guest
