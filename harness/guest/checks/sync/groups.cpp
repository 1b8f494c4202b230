// Task groups.
#include <cerrno>
#include <functional>
#include <memory>
#include <string_view>

#include "harness/guest/checks/cxx/support.hpp"

namespace xtc::guest {
namespace {

int count_leaves(int depth) {
  if (depth == 0) return 1;
  int leaves[2] = {};
  TaskGroup group;
  for (int& count : leaves) group.spawn([&count, depth] { count = count_leaves(depth - 1); });
  group.wait();
  return leaves[0] + leaves[1];
}

CHECK("sync/group-tree", "A tree of groups runs each child once, on a few stacks") {
  const Loop loop;
  REQUIRE_OK(xtc_loop_set_fiber_limit(loop.native(), 60));
  REQUIRE_EQ(loop.spawn([] { return count_leaves(11); }).get(), 2048);
  REQUIRE_EQ(Executor(3).spawn([] { return count_leaves(9); }).get(), 512);
}

Stackless<> sleep_counted(std::atomic<int>& ended) {
  const OnExit guard{[&] { ++ended; }};
  co_await co::sleep_for(1h);
}

// One of each kind, which have started when this returns.
void add_sleepers(TaskGroup& group, std::atomic<int>& ended) {
  group.spawn(sleep_counted(ended));
  group.spawn([&] {
    const OnExit guard{[&] { sleep_for(100us), ++ended; }};
    sleep_for(1h);
  });
  let_others_run();
}

CHECK("sync/group-exception", "The first exception cancels the others, and wait rethrows it once") {
  in_fiber([] {
    TaskGroup group;
    std::atomic<int> ended{0};
    add_sleepers(group, ended);
    group.spawn([] {
      try {
        sleep_for(1h);
      } catch (const Cancelled&) {
        throw 5;
      }
    });
    let_others_run();
    group.spawn(throw_after_yield());
    REQUIRE_EQ(thrown_by([&] { group.wait(); }), 4);
    REQUIRE_EQ(ended.load(), 2);
    group.spawn([&] { ++ended; });
    group.wait();
    REQUIRE_EQ(ended.load(), 3);
  });
}

Stackless<> own_group(std::atomic<int>& ended) {
  {
    TaskGroup group;
    group.spawn([&ended] { ++ended; });
    co_await co::wait(group);
    REQUIRE_EQ(ended.load(), 1);
    group.spawn(sleep_counted(ended));
    co_await co::yield();
  }
  REQUIRE_EQ(ended.load(), 2);
}

CHECK("sync/group-cancel", "A group's cancel or destructor ends its children; a timeout does not") {
  in_fiber([] {
    std::atomic<int> ended{0};
    spawn(own_group(ended)).get();
    const auto token = std::make_shared<int>();
    {
      TaskGroup group;
      add_sleepers(group, ended);
      REQUIRE_EQ(error_of([&] { group.wait(200us); }), XTC_E_AGAIN);
      REQUIRE_EQ(ended.load(), 2);
      blocking([&] { group.cancel(); });
      group.spawn([token] { fail("a child of a cancelled group started"); });
      group.wait();
      REQUIRE_EQ(ended.load(), 4);
      REQUIRE_EQ(token.use_count(), 1);
      group.spawn([&] { REQUIRE_EQ(xtc_group_wait(group.native(), no_timeout), XTC_E_DEADLK); });
      group.wait();
      add_sleepers(group, ended);
    }
    REQUIRE_EQ(ended.load(), 6);
  });
}

CHECK("sync/group-from-thread", "Thread code spawns into a group, and its wait runs the loops") {
  std::atomic<int> sum{0};
  const auto fill = [&](TaskGroup&& group) {
    for (int number = 1; number <= 10; ++number)
      group.spawn([&, number] { group.spawn([&, number] { sum += number; }); });
    const char too_much[1025] = {};
    REQUIRE_EQ(xtc_group_spawn_copy(group.native(), idle_call, too_much, 1025), XTC_E_RANGE);
    group.wait();
    REQUIRE_EQ(sum.exchange(0), 55);
  };
  fill(TaskGroup(Loop()));
  fill(TaskGroup(LoopThread()));
  fill(TaskGroup(Executor(2)));
  REQUIRE_EQ(error_of([] { const TaskGroup nowhere; }), XTC_E_INVAL);
}

CHECK("sync/group-stealing", "Idle loops take the children of a busy one, and a cancel follows") {
  const Executor executor(2);
  const auto parent = [] {
    std::atomic<int> started{0}, ended{0};
    {
      TaskGroup group;
      for (int child = 0; child < 20; ++child) {
        group.spawn([&] {
          REQUIRE_EQ(xtc_exec_loop_id(), 1);
          const OnExit guard{[&] { ++ended; }};
          ++started;
          sleep_for(1h);
        });
      }
      while (started < 20) xtc_sleep_ns(100 * microsecond);  // which keeps this loop from them
    }
    REQUIRE_EQ(ended.load(), 20);
  };
  executor.loop(0).spawn(parent).get();
}

CHECK("sync/group-siblings", "A child inherits nothing from the one that ran before it") {
  in_fiber([] {
    const FiberLocal<int> local;
    xtc_task_t* earlier = nullptr;
    int defers_due = 0;
    const auto child = [&](int number) {
      REQUIRE_EQ(errno, 0);
      REQUIRE_EQ(defers_due, 0);
      REQUIRE(xtc_cancel_due() == 0 && xtc_cancel_allow() == XTC_E_INVAL);
      if (earlier != nullptr) REQUIRE_EQ(xtc_cancel(earlier), XTC_E_INVAL);
      earlier = xtc_task_current();
      errno = EDOM;
      switch (number % 16) {
        case 1:
        case 2: REQUIRE_EQ(local.get()++, 0); break;
        case 4: ++defers_due, defer([&] { --defers_due; }); break;
        case 6: xtc_cancel(earlier); break;
        case 8: xtc_cancel_hold(); break;
        case 10: Waker::current().wake(); break;
        default: REQUIRE(!park(0s));
      }
    };
    const auto token = std::make_shared<int>();
    TaskGroup group;
    for (int number = 0; number < 100; ++number) {
      if (number % 3 == 0) group.spawn([&child, number, token] { child(number); });
      if (number % 3 != 0) group.spawn([&child, number] { child(number); });
    }
    group.wait();
    REQUIRE(token.use_count() == 1 && this_loop().live() == 1);
  });
}

CHECK("sync/group-all-wait", "Every child that was accepted can wait at once, on any loop") {
  const auto parent = [] {
    REQUIRE_OK(xtc_loop_set_fiber_limit(xtc_loop_current(), 81));
    Semaphore arrived(0), gate(0);
    TaskGroup group;
    int accepted = 0;
    const auto add = [&] { group.spawn([&] { arrived.release(), gate.acquire(); }); };
    while (accepted < 100 && error_of(add) == XTC_OK) ++accepted;
    REQUIRE_EQ(accepted, 80);
    for (int child = 0; child < accepted; ++child) arrived.acquire();
    gate.release(accepted);
    group.wait();
  };
  const Loop loop;
  loop.spawn(parent).get();
  REQUIRE_EQ(loop.live(), 0);
  const Executor executor(3);
  executor.loop(0).spawn(parent).get();
  executor.run();
}

CHECK("sync/group-unstarted", "Children that never start are destroyed with their loop") {
  const auto token = std::make_shared<int>();
  {
    const Loop doomed;
    const auto parent = [&] {
      TaskGroup group;
      for (int child = 0; child < 40; ++child) group.spawn([token] { fail("it started"); });
      doomed.stop();
      group.wait();
    };
    doomed.spawn(parent).detach();
    doomed.run();
    REQUIRE_EQ(token.use_count(), 41);
  }
  REQUIRE_EQ(token.use_count(), 1);
}

CHECK("sync/group-fairness", "Children that keep spawning siblings starve no timer or task") {
  in_fiber([] {
    bool is_over = false;
    TaskGroup group;
    const std::function<void()> respawn = [&] {
      if (!is_over) group.spawn([&] { respawn(); });
    };
    for (int chain = 0; chain < 5; ++chain) respawn();
    yield();
    sleep_for(1ms);
    is_over = true;
    group.wait();
  });
}

// Far too large to finish.
void grow_tree(int depth, bool yields, int& nodes) {
  REQUIRE(++nodes < 20'000);
  if (yields) yield();
  if (depth == 0) return;
  TaskGroup group;
  for (int child = 0; child < 3; ++child)
    group.spawn([=, &nodes] { grow_tree(depth - 1, yields, nodes); });
  group.wait();
}

CHECK("sync/group-tree-cancel", "Other tasks run beside a tree of groups, and a cancel stops it") {
  in_fiber([] {
    for (const bool yields : {false, true}) {
      int nodes = 0;
      const Task<> root = spawn([&] { grow_tree(16, yields, nodes); });
      while (nodes < (yields ? 30 : 1000)) yield();
      const int before = nodes;
      root.cancel();
      root.wait();
      REQUIRE(nodes < before + (yields ? 100 : 1000));
    }
  });
}

CHECK("sync/group-tree-shares", "A tree of groups keeps to a few stacks while other tasks run") {
  const Loop loop;
  REQUIRE_OK(xtc_loop_set_fiber_limit(loop.native(), 100));
  const Task<> other = loop.spawn([] {
    for (;;) yield();
  });
  REQUIRE_EQ(loop.spawn([] { return count_leaves(12); }).get(), 4096);
}

Stackless<> note_name(std::atomic<int>& named) {
  named += std::string_view(xtc_task_name()) == "stackless";
  co_return;
}

CHECK("sync/group-options", "A child keeps its name and stack size, also on another loop") {
  const auto parent = [](bool keeps_loop_busy) {
    std::atomic<int> named{0};
    TaskGroup group;
    group.spawn({.name = "deep", .stack_size = 2 << 20}, [&] {
      volatile char frame[1 << 20];
      for (std::size_t i = sizeof frame; i > 0; i -= 4096) frame[i - 1] = 0;
      named += std::string_view(xtc_task_name()) == "deep" && frame[4095] == 0;
    });
    group.spawn([&] { named += *xtc_task_name() == '\0'; });
    group.spawn({.name = "stackless"}, note_name(named));
    REQUIRE_EQ(error_of([&] { group.spawn({.stack_size = 1}, [] {}); }), XTC_E_INVAL);
    while (keeps_loop_busy && named < 3) xtc_sleep_ns(100 * microsecond);
    group.wait();
    REQUIRE_EQ(named.load(), 3);
  };
  in_fiber([&] { parent(false); });
  Executor(2).spawn([&] { parent(true); }).get();
}

}  // namespace
}  // namespace xtc::guest
