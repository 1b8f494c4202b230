// What lasts for a scope or a task: with_timeout, fiber-local values and spawn options.
#include <memory>

#include "harness/guest/checks/cxx/support.hpp"

namespace xtc::guest {
namespace {

CHECK("sync/with-timeout", "It unwinds a call from any wait, and the caller goes on unharmed") {
  const auto test = [] {
    Semaphore never(0);
    int unwound = 0;
    REQUIRE_EQ(with_timeout(1h, [] { return 5; }).value_or(0), 5);
    REQUIRE_EQ(thrown_by([] { with_timeout(1h, [] { throw 3; }); }), 3);
    const std::int64_t before = xtc_now_ns();
    REQUIRE(!with_timeout(1ms, [&] {
      const OnExit guard{[&] { unwound += !never.try_acquire_for(100us); }};
      never.try_acquire_for(1h);
    }));
    REQUIRE_GE(xtc_now_ns() - before, millisecond);
    REQUIRE_EQ(unwound, 1);
    REQUIRE_EQ(xtc_cancel_due(), 0);
    REQUIRE(!never.try_acquire_for(100us));

    stage("in waits that are always ready");
    Semaphore plenty(Semaphore::max());
    REQUIRE(!with_timeout(100us, [&] {
      for (;;) plenty.acquire();
    }));
    if (xtc_loop_current() == nullptr) return;
    stage("in the waits of a fiber");
    const Task<> child = spawn([] { sleep_for(1h); });
    REQUIRE(!with_timeout(100us, [] { sleep_for(1h); }));
    REQUIRE(!with_timeout(100us, [] { park(); }));
    REQUIRE(!with_timeout(100us, [] { receive(); }));
    REQUIRE(!with_timeout(100us, [&] { child.wait(); }));
    REQUIRE(!child.cancelled());
  };
  test();
  in_process(test);
}

CHECK("sync/with-timeout-nests", "The timeout that ran out ends its own call, and a cancel all") {
  in_fiber([] {
    const auto nest = [](Timeout outer, Timeout inner) {
      const auto result =
          with_timeout(outer, [&] { return with_timeout(inner, [] { sleep_for(1h); }); });
      return result.has_value() ? "inner" : "outer";
    };
    REQUIRE_EQ(nest(1h, 100us), "inner");
    REQUIRE_EQ(nest(100us, 1h), "outer");
    REQUIRE_EQ(nest(0s, 0s), "outer");
    Task<const char*> cancelled = spawn([&] { return nest(1h, 1h); });
    let_others_run();
    cancelled.cancel();
    REQUIRE_EQ(error_of([&] { cancelled.get(); }), XTC_E_ABORTED);

    stage("under a hold");
    REQUIRE(with_timeout(0s, [] {
      const CancelHold hold;
      sleep_for(200us);
      REQUIRE(!with_timeout(100us, [] { sleep_for(1h); }));
    }));
  });
}

Stackless<int> count_down(int depth, Timeout wait, int& unwound) {
  const OnExit guard{[&] { ++unwound; }};
  if (depth > 0) co_return 1 + co_await count_down(depth - 1, wait, unwound);
  co_await co::park(wait);
  co_return 0;
}

Stackless<bool> with_inner_timeout(Timeout timeout, int& unwound) {
  const auto result = co_await co::with_timeout(timeout, count_down(2, forever, unwound));
  co_return result.has_value();
}

Stackless<> call_coroutines() {
  int unwound = 0;
  const int depth = co_await count_down(20'000, 1us, unwound);
  REQUIRE_EQ(depth, 20'000);
  try {
    co_await throw_after_yield();
  } catch (int value) {
    unwound = value;
  }
  REQUIRE_EQ(unwound, 4);
  const auto in_time = co_await co::with_timeout(1h, count_down(1, 1us, unwound));
  REQUIRE_EQ(in_time.value_or(0), 1);

  unwound = 0;
  const auto inner_ran_out = co_await co::with_timeout(1h, with_inner_timeout(100us, unwound));
  REQUIRE(inner_ran_out == false);
  const auto outer_ran_out = co_await co::with_timeout(100us, with_inner_timeout(1h, unwound));
  REQUIRE(!outer_ran_out.has_value());
  REQUIRE_EQ(unwound, 6);

  const void* loop_thread = thread_tag();
  const auto is_elsewhere = [&] { return thread_tag() != loop_thread; };
  const bool ran_elsewhere = co_await co::blocking(is_elsewhere);
  REQUIRE(ran_elsewhere);
  Waker::current().wake();
  const bool was_woken = co_await co::park();
  REQUIRE(was_woken);
}

Stackless<> receive_nothing(Channel<int>& empty) { co_await co::receive(empty); }

Stackless<> run_out_as_a_wait_begins() {
  Channel<int> empty(1);
  for (std::chrono::nanoseconds limit = 0ns; limit < 20us; limit += 1ns + limit / 200) {
    const bool was_in_time = co_await co::with_timeout(limit, receive_nothing(empty));
    REQUIRE(!was_in_time);
  }
}

CHECK("sync/timeout-edge", "Time that runs out as a coroutine's wait begins is only a timeout") {
  Loop().spawn(run_out_as_a_wait_begins()).get();
}

CHECK("sync/coroutine-calls",
      "A coroutine awaits another at any depth, with or without a timeout") {
  const Loop loop;
  loop.spawn(call_coroutines()).get();
  int unwound = 0;
  {
    const Task<int> dropped = loop.spawn(count_down(20'000, forever, unwound));
    loop.spawn([] {}).get();
  }
  REQUIRE_EQ(unwound, 20'001);
}

CHECK("sync/fiber-local", "Each task and thread has its own value, destroyed when it ends") {
  const FiberLocal<std::shared_ptr<int>> local, other;
  const auto token = std::make_shared<int>();
  const auto use = [&] {
    REQUIRE(!local.get());
    *local = token;
    yield();
    REQUIRE(*local == token && !*other);
  };
  const auto stackless = [&]() -> Stackless<> {
    use();
    co_await co::park();
  };
  const Loop loop;
  Task<> tasks[] = {loop.spawn(stackless()), loop.spawn(use), loop.spawn([&] {
                      use();
                      defer([&] { REQUIRE(*local == token); });
                    })};
  tasks[2].get();
  REQUIRE_EQ(token.use_count(), 2);
  tasks[0] = {};
  REQUIRE_EQ(token.use_count(), 1);
  {
    const Thread thread(use);
  }
  REQUIRE_EQ(token.use_count(), 1);
  REQUIRE(!*local);
}

Stackless<std::string> own_name() { co_return xtc_task_name(); }

CHECK("sync/spawn-name", "A task has a copy of the name that it was spawned with") {
  const Loop loop;
  const Executor executor(1);
  std::string name(40, 'n');
  const auto report = [] { return std::string(xtc_task_name()); };
  Task<std::string> named[] = {loop.spawn({.name = name.c_str()}, report),
                               loop.spawn({.name = name.c_str()}, own_name()),
                               executor.spawn({.name = name.c_str()}, report),
                               executor.spawn({.name = name.c_str()}, own_name())};
  name.assign(40, 'x');
  for (Task<std::string>& task : named) REQUIRE_EQ(task.get(), std::string(31, 'n'));
  REQUIRE_EQ(loop.spawn(report).get(), "");
}

// It touches each page on the way down, as a guard needs.
[[gnu::noinline]] int use_stack(std::size_t bytes) {
  volatile char frame[2048] = {1};
  return bytes <= sizeof frame ? frame[0] : use_stack(bytes - sizeof frame) * frame[0];
}

CHECK("sync/spawn-stack-size", "A spawn gets the stack that it asks for, or an error") {
  const Loop loop;
  const Executor executor(1);
  const auto deep = [] { return use_stack(1 << 20); };
  REQUIRE_EQ(loop.spawn({.stack_size = 2 << 20}, deep).get(), 1);
  REQUIRE_EQ(executor.spawn({.stack_size = 2 << 20}, deep).get(), 1);
  const auto spawn_with = [&](std::size_t bytes) {
    return error_of([&] { loop.spawn({.stack_size = bytes}, [] {}).get(); });
  };
  REQUIRE_OK(spawn_with((16 << 10) + 1));
  REQUIRE_EQ(spawn_with((16 << 10) - 1), XTC_E_INVAL);
  REQUIRE_EQ(spawn_with((1 << 30) + 1), XTC_E_RANGE);
}

CHECK("fiber/default-stack", "The default stack is 256 KiB, or 64 KiB on a 32-bit target") {
  constexpr std::size_t expected = sizeof(void*) == 8 ? 256 << 10 : 64 << 10;
  REQUIRE_EQ(xtc_stack_size(), expected);
  in_fiber([] { REQUIRE_EQ(use_stack(expected * 2 / 3), 1); });
}

}  // namespace
}  // namespace xtc::guest
