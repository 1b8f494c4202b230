// The same jobs through the C++ API: on stackless fibers, and on stackful ones.
#include <xtc/xtc.hpp>

#include <vector>

#include "harness/guest/jobs/rounds.hpp"
#include "harness/guest/jobs/timer_churn.hpp"
#include "harness/guest/workloads/loop_parking.hpp"
#include "harness/guest/workloads/loop_ring.hpp"
#include "harness/guest/workloads/support.hpp"

namespace xtc::guest {
namespace {

Stackless<> take_turns_stackless(Ring& ring) {
  for (auto turn = ring.take_seat(); ring.take(turn);) co_await co::yield();
}

template <std::uint64_t Size>
void stackless_ring(Run& run) {
  run.keep<LoopRing>(Size,
                     [](xtc_loop_t* loop, Ring& ring) {
                       LoopRef(loop).spawn(take_turns_stackless(ring)).detach();
                     })
      .measure(run);
}

Stackless<std::intptr_t> successor_stackless(std::intptr_t number) { co_return number + 1; }

Stackless<> spawn_stackless_rounds(Run& run, std::uint64_t size) {
  std::vector<Task<std::intptr_t>> batch(size);
  const LoopRef loop = this_loop();
  for (Rounds rounds(run, size, size); rounds.next();) {
    for (auto& task : batch) task = loop.spawn(successor_stackless(rounds.number()));
    for (auto& task : batch) {
      rounds.add(co_await task);
      task.detach();
    }
  }
}

template <std::uint64_t Size>
void stackless_spawn(Run& run) {
  run.keep<Loop>().spawn(spawn_stackless_rounds(run, Size)).get();
}

Stackless<> count_and_sleep(std::uint64_t& parked) {
  ++parked;
  co_await co::sleep_for(std::chrono::hours(1));
}

void spawn_sleeper(xtc_loop_t* loop, std::uint64_t& parked) {
  LoopRef(loop).spawn(count_and_sleep(parked)).detach();
}

constexpr const char* stackless = "stackless";

WORKLOAD("yield/2", .substrate = stackless, .per = "yield", .deterministic = true) {
  stackless_ring<2>(run);
}
WORKLOAD("yield/1000", .substrate = stackless, .per = "yield") { stackless_ring<1000>(run); }
WORKLOAD("yield/50000", .substrate = stackless, .per = "yield") { stackless_ring<50'000>(run); }
WORKLOAD("scale/yield-1000000", .substrate = stackless, .per = "yield", .on_request = true) {
  stackless_ring<1'000'000>(run);
}
WORKLOAD("spawn/one", .substrate = stackless, .per = "fiber", .deterministic = true) {
  stackless_spawn<1>(run);
}
WORKLOAD("spawn/batch", .substrate = stackless, .per = "fiber") {
  stackless_spawn<spawn_batch>(run);
}
WORKLOAD("memory/parked", .substrate = stackless, .unit = "bytes", .per = "fiber",
         .native_only = true) {
  measure_footprint<LoopParking<spawn_sleeper>>(run);
}

WORKLOAD("cxx/yield-2", .per = "yield", .on_request = true) {
  run.keep<LoopRing>(std::uint64_t{2},
                     [](xtc_loop_t* loop, Ring& ring) {
                       const auto member = [&ring] {
                         for (auto turn = ring.take_seat(); ring.take(turn);) yield();
                       };
                       LoopRef(loop).spawn(member).detach();
                     })
      .measure(run);
}

void spawn_lambdas(Run& run, std::uint64_t size) {
  const Loop& loop = run.keep<Loop>();
  const auto parent = [&] {
    std::vector<Task<std::intptr_t>> batch(size);
    for (Rounds rounds(run, size, size); rounds.next();) {
      for (auto& task : batch) task = loop.spawn([number = rounds.number()] { return number + 1; });
      for (auto& task : batch) {
        rounds.add(task.get());
        task.detach();
      }
    }
  };
  loop.spawn(parent).get();
}

WORKLOAD("cxx/spawn-one", .per = "fiber", .on_request = true) { spawn_lambdas(run, 1); }
WORKLOAD("cxx/spawn-batch", .per = "fiber", .on_request = true) { spawn_lambdas(run, spawn_batch); }

WORKLOAD("cxx/message-ping-pong", .per = "message", .on_request = true) {
  const Loop& loop = run.keep<Loop>();
  const Pid server = spawn_process(loop, [] {
    const Pid client = receive().as<Pid>();
    while (const auto number = receive().as<std::int64_t>()) send(client, number + 1);
  });
  spawn_process(loop, [&] {
    send(server, self());
    for (Rounds rounds(run, 2, 1); rounds.next();) {
      send(server, std::int64_t{rounds.number()});
      rounds.add(static_cast<std::intptr_t>(receive().as<std::int64_t>()));
    }
    send(server, std::int64_t{0});
  });
  loop.run();
}

class OwnedTimers {
 public:
  explicit OwnedTimers(std::size_t count) : timers_(count) {}
  // If a cancel had missed, this run would wait for its timer.
  ~OwnedTimers() {
    timers_.clear();
    loop_.run();
  }

  void set(std::size_t slot, std::int64_t ns) {
    timers_[slot] =
        Timer(loop_, std::chrono::nanoseconds(ns), [] { fail("a timer fired an hour early"); });
  }
  void cancel(std::size_t slot) {
    timers_[slot].cancel();
    ++cancelled_;
  }
  void turn() { loop_.turn(); }
  std::uint64_t cancelled() const { return cancelled_; }

 private:
  OwnLoop loop_;
  std::vector<Timer> timers_;
  std::uint64_t cancelled_ = 0;
};

WORKLOAD("cxx/timer-set-cancel", .per = "timer", .on_request = true) {
  churn_timers<OwnedTimers>(run);
}

}  // namespace
}  // namespace xtc::guest
