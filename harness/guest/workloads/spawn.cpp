// The life of a fiber: spawn, run, await, release.
#include <xtc_exec.h>

#include <vector>

#include "harness/guest/jobs/rounds.hpp"
#include "harness/guest/workloads/support.hpp"

namespace xtc::guest {
namespace {

std::intptr_t successor(void* number) { return reinterpret_cast<std::intptr_t>(number) + 1; }

// Every fiber is alive at once, so each needs a stack of its own.
std::intptr_t successor_after_yield(void* number) {
  xtc_yield();
  return successor(number);
}

std::intptr_t successor_on_deep_stack(void* number) {
  volatile char frame[48 * 1024];
  for (std::size_t i = sizeof frame; i > 0; i -= 1024) frame[i - 1] = 0;
  return successor_after_yield(number) + frame[1023];
}

std::intptr_t successor_after_work(void* number) {
  for (int i = 0; i < 10'000; ++i) asm volatile("" : "+r"(number));
  return successor(number);
}

std::intptr_t join(xtc_task_t* task) {
  std::intptr_t result = 0;
  REQUIRE_OK(xtc_await(task, &result));
  REQUIRE_OK(xtc_task_release(task));
  return result;
}

template <std::uint64_t Size, xtc_coro_fn Body = successor>
void spawn_rounds(Run& run) {
  const OwnLoop& loop = run.keep<OwnLoop>();
  auto parent = [&] {
    std::vector<xtc_task_t*> batch(Size);
    for (Rounds rounds(run, Size, Size); rounds.next();) {
      for (std::uint64_t i = 0; i < Size; ++i) {
        require_spawned(xtc_async(loop, Body, reinterpret_cast<void*>(rounds.number()), &batch[i]));
      }
      for (std::uint64_t i = 0; i < Size; ++i) rounds.add(join(batch[i]));
    }
  };
  loop.start(parent);
  loop.run();
}

WORKLOAD("spawn/one", .per = "fiber", .deterministic = true) { spawn_rounds<1>(run); }
WORKLOAD("spawn/batch", .per = "fiber") { spawn_rounds<spawn_batch>(run); }

WORKLOAD("scale/spawn-live-1000", .per = "fiber", .on_request = true) {
  spawn_rounds<1000, successor_after_yield>(run);
}
WORKLOAD("scale/spawn-live-10000", .per = "fiber", .on_request = true) {
  spawn_rounds<10'000, successor_after_yield>(run);
}
WORKLOAD("scale/spawn-deep", .per = "fiber", .on_request = true) {
  spawn_rounds<1000, successor_on_deep_stack>(run);
}

// Times the cancel of sleeping fibers, up to their end.
template <std::uint64_t Size>
void cancel_sleepers(Run& run) {
  const auto sleeper = [](void*) -> std::intptr_t { return xtc_proc_sleep(INT64_MAX); };
  const OwnLoop& loop = run.keep<OwnLoop>();
  auto parent = [&] {
    std::vector<xtc_task_t*> batch(Size);
    while (run.done() < run.operations()) {
      for (xtc_task_t*& task : batch) require_spawned(xtc_async(loop, sleeper, nullptr, &task));
      xtc_yield();
      run.start();
      for (xtc_task_t* task : batch) REQUIRE_OK(xtc_cancel(task));
      for (xtc_task_t* task : batch) {
        REQUIRE_EQ(xtc_await(task, nullptr), XTC_E_ABORTED);
        REQUIRE_OK(xtc_task_release(task));
      }
      run.stop(Size);
    }
  };
  loop.start(parent);
  loop.run();
}

WORKLOAD("scale/cancel-1000", .per = "fiber", .on_request = true) { cancel_sleepers<1000>(run); }
WORKLOAD("scale/cancel-100000", .per = "fiber", .native_only = true, .on_request = true) {
  cancel_sleepers<100'000>(run);
}

// Batches of fibers that each compute for a few microseconds.
void spread_over_loops(Run& run, int loops) {
  xtc_exec_t* executor = nullptr;
  REQUIRE_OK(xtc_exec_init(&executor, loops));
  std::vector<xtc_task_t*> batch(spawn_batch);
  for (Rounds rounds(run, spawn_batch, spawn_batch); rounds.next();) {
    for (xtc_task_t*& task : batch) {
      REQUIRE_OK(xtc_exec_async(executor, successor_after_work,
                                reinterpret_cast<void*>(rounds.number()), &task));
    }
    REQUIRE_OK(xtc_exec_run(executor));
    for (xtc_task_t* task : batch) rounds.add(join(task));
  }
  REQUIRE_OK(xtc_exec_fini(executor));
}

WORKLOAD("scale/exec-1", .per = "fiber", .on_request = true) { spread_over_loops(run, 1); }
WORKLOAD("scale/exec-2", .per = "fiber", .on_request = true) { spread_over_loops(run, 2); }

}  // namespace
}  // namespace xtc::guest
