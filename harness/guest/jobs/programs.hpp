// Small whole programs, written once for libxtc and its peers. Each is timed from before its
// runtime starts, in a new process. A Runtime has
//
//   run(body)                      runs body() as a fiber, to its end
//   spawn(body)                    gives a task, whose get() gives body()
//   yield(), sleep_for(duration)
//   Mutex; Channel(room), with send(item), close(), and receive(item), which is false at the end
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <deque>
#include <mutex>
#include <numeric>
#include <thread>
#include <utility>
#include <vector>

#include "harness/guest/checks/support/random.hpp"
#include "harness/guest/jobs/tree.hpp"
#include "harness/guest/workload.hpp"

namespace xtc::guest::programs {

// Spawns body(0) to body(count - 1), and waits for them all.
template <class Runtime, class Body>
void run_all(std::uint64_t count, Body body) {
  const auto spawn = [&](std::uint64_t i) {
    return Runtime::spawn([&body, i] {
      body(i);
      return 0;
    });
  };
  std::vector<decltype(spawn(0))> tasks;
  tasks.reserve(count);
  for (std::uint64_t i = 0; i < count; ++i) tasks.push_back(spawn(i));
  for (auto& task : tasks) task.get();
}

template <class Runtime>
std::uint64_t sum_by_spawning(std::uint64_t first, std::uint64_t leaves) {
  if (leaves == 1) return first;
  const auto spawn = [=](std::uint64_t branch) {
    const std::uint64_t part = leaves / tree::branches;
    return Runtime::spawn([start = first + branch * part, part]() -> std::uint64_t {
      return sum_by_spawning<Runtime>(start, part);
    });
  };
  std::array<decltype(spawn(0)), tree::branches> children;
  for (std::uint64_t i = 0; i < tree::branches; ++i) children[i] = spawn(i);
  std::uint64_t sum = 0;
  for (auto& child : children) sum += child.get();
  return sum;
}

template <class Runtime>
void tree_of_spawns(Run& run) {
  run.start();
  Runtime::run([] { REQUIRE_EQ(sum_by_spawning<Runtime>(0, tree::leaves), tree::sum); });
  run.stop(tree::leaves);
}

template <class Runtime, std::uint64_t fibers>
void burst(Run& run) {
  std::uint64_t woken = 0;
  run.start();
  Runtime::run([&] {
    run_all<Runtime>(fibers, [&](std::uint64_t) {
      Runtime::sleep_for(std::chrono::milliseconds(10));
      ++woken;
    });
  });
  run.stop(fibers);
  REQUIRE_EQ(woken, fibers);
}

template <class Channel>
void produce(Channel& channel, std::uint64_t items) {
  for (std::uint64_t i = 0; i < items; ++i) channel.send(i);
  channel.close();
}

template <class Channel>
void consume(Channel& channel, std::uint64_t items) {
  std::uint64_t next = 0;
  for (std::uint64_t item = 0; channel.receive(item); ++next) REQUIRE_EQ(item, next);
  REQUIRE_EQ(next, items);
}

template <class Runtime, std::size_t room>
void channel_on_one_loop(Run& run) {
  constexpr std::uint64_t items = 2'000'000;
  run.start();
  Runtime::run([] {
    typename Runtime::Channel channel(room);
    run_all<Runtime>(2, [&](std::uint64_t side) {
      side == 0 ? produce(channel, items) : consume(channel, items);
    });
  });
  run.stop(items);
}

// A fiber at each end, on a thread of its own.
template <class Runtime>
void channel_between_threads(Run& run) {
  constexpr std::uint64_t items = 2'000'000;
  run.start();
  typename Runtime::Channel channel(64);
  std::thread producer([&] { Runtime::run([&] { produce(channel, items); }); });
  Runtime::run([&] { consume(channel, items); });
  producer.join();
  run.stop(items);
}

template <class Runtime>
void contended_mutex(Run& run) {
  constexpr std::uint64_t fibers = 100;
  constexpr std::uint64_t turns = 10'000;
  std::uint64_t count = 0;
  run.start();
  Runtime::run([&] {
    typename Runtime::Mutex mutex;
    run_all<Runtime>(fibers, [&](std::uint64_t) {
      for (std::uint64_t i = 0; i < turns; ++i) {
        const std::lock_guard lock(mutex);
        const std::uint64_t before = count;
        Runtime::yield();
        count = before + 1;
      }
    });
  });
  run.stop(fibers * turns);
  REQUIRE_EQ(count, fibers * turns);
}

// Only the yields are timed. Their order has nothing to do with where the fibers lie in memory.
template <class Runtime>
void shuffled_yields(Run& run) {
  constexpr std::uint64_t fibers = 50'000;
  constexpr std::uint64_t laps = 40;
  std::vector<std::uint64_t> order(fibers);
  std::iota(order.begin(), order.end(), 0);
  Random random(1);
  for (std::uint64_t i = fibers - 1; i > 0; --i)
    std::swap(order[i],
              order[static_cast<std::size_t>(random.below(static_cast<std::int64_t>(i) + 1))]);

  std::uint64_t turns = 0;
  Runtime::run([&] {
    std::deque<typename Runtime::Channel> gates;
    while (gates.size() < fibers) gates.emplace_back(1);
    run_all<Runtime>(fibers + 1, [&](std::uint64_t self) {
      if (self == fibers) {
        Runtime::yield();
        for (const std::uint64_t next : order) gates[next].close();
        return;
      }
      std::uint64_t nothing = 0;
      gates[self].receive(nothing);
      for (std::uint64_t lap = 0; lap < laps + 2; ++lap, Runtime::yield()) {
        if (++turns == fibers) run.start();
        if (turns == fibers * (laps + 1)) run.stop(fibers * laps);
      }
    });
  });
}

template <class Runtime>
bool add_all(const char* substrate) noexcept {
  return add_workloads({
      whole_run(tree_of_spawns<Runtime>, "tree/spawn", substrate, "leaf"),
      whole_run(burst<Runtime, 100'000>, "burst/100000", substrate, "fiber"),
      whole_run(channel_on_one_loop<Runtime, 64>, "channel/64", substrate, "item"),
      whole_run(channel_on_one_loop<Runtime, 1>, "channel/1", substrate, "item"),
      whole_run(channel_between_threads<Runtime>, "channel/threads", substrate, "item"),
      whole_run(contended_mutex<Runtime>, "mutex/contended", substrate, "turn"),
      whole_run(shuffled_yields<Runtime>, "yield/shuffled", substrate, "yield"),
  });
}

}  // namespace xtc::guest::programs
