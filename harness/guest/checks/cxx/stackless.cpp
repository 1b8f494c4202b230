// Stackless fibers.
#include <memory>

#include "harness/guest/checks/cxx/support.hpp"

namespace xtc::guest {
namespace {

Stackless<> worker(const char* name, Log& log) {
  for (int i = 1; i <= 3; ++i) {
    log(name, i);
    co_await co::yield();
  }
}

CHECK("stackless/interleave", "Two that log and yield three times give A1 B1 A2 B2 A3 B3") {
  const Loop loop;
  Log log;
  loop.spawn(worker("A", log)).detach();
  loop.spawn(worker("B", log)).detach();
  REQUIRE_EQ(loop.live(), 2);
  REQUIRE_EQ(log, "");
  loop.run();
  REQUIRE_EQ(log, "A1 B1 A2 B2 A3 B3");
  REQUIRE_EQ(loop.live(), 0);
}

CHECK("stackless/same-queue", "Stackless and stackful fibers take turns in one run queue") {
  const Loop loop;
  Log log;
  loop.spawn(worker("A", log)).detach();
  loop.spawn([&] {
        for (int i = 1; i <= 3; ++i, yield()) log("F", i);
      })
      .detach();
  loop.spawn(worker("B", log)).detach();
  loop.run();
  REQUIRE_EQ(log, "A1 F1 B1 A2 F2 B2 A3 F3 B3");
}

Stackless<std::string> wait_for_answer() {
  const std::int64_t start = xtc_now_ns();
  std::string answer = co_await co::after(20ms, std::string("it has arrived, and is on the heap"));
  REQUIRE_GE(xtc_now_ns() - start, 20 * millisecond);
  co_return answer;
}

CHECK("stackless/delayed-value", "A value is delivered once its delay has passed") {
  const Loop loop;
  REQUIRE_EQ(loop.spawn(wait_for_answer()).get(), "it has arrived, and is on the heap");
}

Stackless<std::int64_t> time_sleep(Duration duration) {
  const std::int64_t start = xtc_now_ns();
  co_await co::sleep_for(duration);
  co_return xtc_now_ns() - start;
}

CHECK("stackless/sleep", "A sleep lets others run, and a stray wake does not shorten it") {
  const Loop loop;
  Task<std::int64_t> sleeper = loop.spawn(time_sleep(2ms));
  loop.spawn([&] {
        for (; !sleeper.done(); yield()) wake(sleeper.native());
      })
      .get();
  REQUIRE_GE(sleeper.get(), 2 * millisecond);
  REQUIRE_GE(loop.spawn(time_sleep(0ms)).get(), 0);
}

Stackless<int> add_one(Task<int>& other) { co_return co_await other + 1; }

CHECK("stackless/await-either-kind", "Each kind of fiber awaits the other, ended or not") {
  const Loop loop;
  Task<int> first = loop.spawn([] {
    sleep_for(100us);
    return 1;
  });
  Task<int> second = loop.spawn(add_one(first));
  Task<int> third = loop.spawn(add_one(second));
  Task<int> fourth = loop.spawn([&] { return third.get() + 1; });
  loop.run();
  REQUIRE_EQ(loop.spawn(add_one(fourth)).get(), 5);
}

Stackless<int> count_down(int depth) {
  if (depth == 0) co_return 0;
  Task<int> next = spawn(count_down(depth - 1));
  co_return co_await next + 1;
}

CHECK("stackless/long-chain", "A chain of 5,000 awaits needs no stack") {
  const Loop loop;
  REQUIRE_EQ(loop.spawn(count_down(5000)).get(), 5000);
}

// Notes whether it was ever made at an address that does not suit it.
struct alignas(128) WideResult {
  WideResult() = default;
  WideResult(WideResult&& other) noexcept {
    const volatile auto address = reinterpret_cast<std::uintptr_t>(this);
    misaligned = other.misaligned || address % alignof(WideResult) != 0;
  }
  bool misaligned = false;
};

Stackless<WideResult> hand_on(WideResult* result) { co_return std::move(*result); }

CHECK("stackless/result-outlives-frame",
      "A result stays, and stays aligned, after its loop is gone") {
  WideResult source;
  Task<WideResult> tasks[8];
  {
    const Loop loop;
    for (auto& task : tasks) task = loop.spawn(hand_on(&source));
    loop.run();
  }
  for (auto& task : tasks) REQUIRE(!task.get().misaligned);
}

CHECK("stackless/exception", "An exception is carried through stackless awaiters") {
  const Loop loop;
  Task<int> thrower = loop.spawn(throw_after_yield());
  REQUIRE_EQ(thrown_by([&] { loop.spawn(add_one(thrower)).get(); }), 4);
}

Stackless<> long_job(Log& log, Timer& canceller, const Task<>& self) {
  log("started");
  canceller = this_loop().after(5ms, [&] { self.cancel(); });
  co_await co::sleep_for(50ms);
  log("not reached");
}

CHECK("stackless/cancel-sleeper",
      "One that sleeps 50 ms and is cancelled at 5 ms logs only its start") {
  const Loop loop;
  Log log;
  Timer canceller;
  Task<> task;
  task = loop.spawn(long_job(log, canceller, task));
  loop.run();
  REQUIRE_EQ(log, "started");
  REQUIRE(task.cancelled());
}

Stackless<int> guarded_sleep(Log& log) {
  const OnExit outer{[&] { log("outer"); }};
  const OnExit inner{[&] { log("inner"); }};
  co_await co::sleep_for(1h);
  co_return 0;
}

CHECK("stackless/cancel-runs-guards",
      "A cancel destroys the frame, and awaiters get XTC_E_ABORTED") {
  const Loop loop;
  Log log;
  Task<int> sleeper = loop.spawn(guarded_sleep(log));
  Task<int> awaiter = loop.spawn(add_one(sleeper));
  loop.spawn([&] { sleeper.cancel(); }).detach();
  loop.run();
  REQUIRE_EQ(log, "inner outer");
  REQUIRE_EQ(error_of([&] { awaiter.get(); }), XTC_E_ABORTED);
}

Stackless<> own_a_sleeper(Log& log) {
  Task<int> child = spawn(guarded_sleep(log));
  co_await child;
}

CHECK("stackless/cancel-reaches-children", "Cancelling an awaiter cancels the tasks in its frame") {
  const Loop loop;
  Log log;
  const Task<> parent = loop.spawn(own_a_sleeper(log));
  loop.spawn([&] {
        yield();
        parent.cancel();
      })
      .detach();
  loop.run();
  REQUIRE_EQ(log, "inner outer");
}

Stackless<> cancel_self(Log& log) {
  xtc_cancel(xtc_task_current());
  {
    const CancelHold hold;
    co_await co::sleep_for(100us);
    log("held");
  }
  co_await co::yield();
  log("not reached");
}

Stackless<> cancel_self_then_await(Task<>& ended, Log& log) {
  xtc_cancel(xtc_task_current());
  co_await ended;
  log("not reached");
}

CHECK("stackless/cancel-self", "A cancel of the caller lands at its next wait outside a hold") {
  const Loop loop;
  Log log;
  Task<> ended = loop.spawn([] {});
  const Task<> first = loop.spawn(cancel_self(log));
  const Task<> second = loop.spawn(cancel_self_then_await(ended, log));
  loop.run();
  REQUIRE_EQ(log, "held");
  REQUIRE(first.cancelled() && second.cancelled());
}

Stackless<> hold_token(std::shared_ptr<int> token) {
  ++*token;
  co_await co::sleep_for(1h);
}

CHECK("stackless/frames-freed",
      "A frame is freed if never spawned, never started, or left at fini") {
  const auto token = std::make_shared<int>();
  {
    const Loop loop;
    const Stackless<> unspawned = hold_token(token);
    loop.spawn(hold_token(token)).cancel();
    loop.spawn(hold_token(token)).detach();
    loop.spawn([] {}).wait();
    loop.spawn(hold_token(token)).detach();
  }
  REQUIRE_EQ(*token, 1);
  REQUIRE_EQ(token.use_count(), 1);
}

Stackless<> try_stackful_waits(Task<>& parked) {
  co_await co::yield();
  REQUIRE_EQ(error_of([] { sleep_for(1h); }), XTC_E_INVAL);
  REQUIRE_EQ(error_of([] { park(); }), XTC_E_INVAL);
  REQUIRE_EQ(error_of([] { receive(); }), XTC_E_INVAL);
  REQUIRE_EQ(error_of([&] { parked.wait(); }), XTC_E_INVAL);
}

CHECK("stackless/no-stackful-waits",
      "A stackful wait in a stackless fiber is an error, not a hang") {
  const Loop loop;
  Task<> parked = loop.spawn([] { park(); });
  loop.spawn(try_stackful_waits(parked)).get();
}

Stackless<> acquire_with_cancel_due(Semaphore& permits) {
  REQUIRE_OK(xtc_cancel(xtc_task_current()));
  co_await co::acquire(permits);
}

CHECK("stackless/cancel-before-ready-wait",
      "A cancel that is due ends a coroutine at a wait that is ready, which takes nothing") {
  in_fiber([] {
    Semaphore permits(1);
    const Task<> task = spawn(acquire_with_cancel_due(permits));
    task.wait();
    REQUIRE(task.cancelled());
    REQUIRE(permits.try_acquire());
  });
}

Stackless<> await_in_condition(bool& timed_out) {
  if (co_await co::park(0s)) co_return;
  timed_out = true;
}

CHECK("stackless/await-in-condition",
      "A coroutine that g++ 12 lays out wrongly is an error, not a crash") {
  const Loop loop;
  bool timed_out = false;
  try {
    loop.spawn(await_in_condition(timed_out)).get();
    REQUIRE(timed_out);
  } catch (const Error& error) {
    REQUIRE(std::string_view(error.what()).starts_with("this g++ miscompiles"));
  }
}

CHECK("stackless/deadlock", "Stackless fibers that await each other give XTC_E_DEADLK") {
  const Loop loop;
  Task<int> first;
  Task<int> second = loop.spawn(add_one(first));
  first = loop.spawn(add_one(second));
  REQUIRE_EQ(error_of([&] { loop.run(); }), XTC_E_DEADLK);
  first.cancel();
  loop.run();
  REQUIRE_EQ(error_of([&] { second.get(); }), XTC_E_ABORTED);
}

}  // namespace
}  // namespace xtc::guest
