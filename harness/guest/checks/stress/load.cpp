// Many operations.
#include <vector>

#include "harness/guest/build_traits.hpp"
#include "harness/guest/checks/support.hpp"
#include "harness/guest/checks/support/random.hpp"

namespace xtc::guest {
namespace {

constexpr int million = sanitized ? 20'000 : 1'000'000;

void keep_busy_for(std::int64_t ns) {
  for (const std::int64_t end = xtc_now_ns() + ns; xtc_now_ns() < end;) {
  }
}

CHECK("stress/million-wakes", "Of a million wakes between two threads, none is lost",
      .per_poller = true, .native_only = true, .slow = true) {
  // Pairs of fibers pass a baton. A lost wake hangs its pair. With many pairs the wakes overlap,
  // and the last pair goes on alone. A loop spins for a while before it sleeps, so that pair also
  // dawdles, for its wakes to meet a loop that is spinning, falling asleep and asleep.
  constexpr int pairs = 50;
  constexpr int usual_passes = million / pairs;
  struct Pair {
    xtc_task_t* fibers[2];
    std::atomic<int> passes;
  };
  const Scene scenes[2];
  std::vector<Pair> all(pairs);
  for (Pair& pair : all) {
    const int passes = usual_passes * (&pair == &all.back() ? 2 : 1);
    for (const int side : {0, 1}) {
      pair.fibers[side] = scenes[side].fiber([&pair, passes, side] {
        Random random(side);
        for (int mine = side; mine < passes; mine += 2) {
          if (mine != 0) REQUIRE_OK(xtc_park(no_timeout));
          REQUIRE_EQ(pair.passes++, mine);
          if (mine >= usual_passes) keep_busy_for(random.below(120 * microsecond));
          wake(pair.fibers[1 - side]);
        }
      });
    }
  }
  const Thread thread([&] { scenes[1].run(); });
  scenes[0].run();
}

CHECK("stress/million-messages",
      "A million messages from four threads arrive, each sender's in order", .native_only = true,
      .slow = true) {
  struct Numbered {
    int sender, number;
  };
  const Scene scene;
  const xtc_pid_t receiver = scene.process([] {
    int expected[4] = {};
    for (int i = 0; i < million; ++i) {
      void* data = nullptr;
      REQUIRE_OK(xtc_recv(&data, nullptr, no_timeout));
      const Numbered message = *static_cast<Numbered*>(data);
      xtc_free(data);
      REQUIRE_EQ(message.number, expected[message.sender]++);
    }
  });
  const auto sender = [receiver](int id) {
    return [receiver, id] {
      for (Numbered message{id, 0}; message.number < million / 4;) {
        const int code = xtc_send(receiver, &message, sizeof message);
        REQUIRE_OK(code == XTC_E_AGAIN ? xtc_sleep_ns(50 * microsecond) : code);
        if (code == XTC_OK) ++message.number;
      }
    };
  };
  const Thread senders[] = {Thread(sender(0)), Thread(sender(1)), Thread(sender(2)),
                            Thread(sender(3))};
  scene.run();
}

CHECK("stress/million-timers", "Of a million timers, all that are not cancelled fire",
      .native_only = true, .slow = true) {
  const Scene scene;
  int fired = 0;
  std::vector<xtc_timer_t*> timers(million);
  Random random(1);
  for (xtc_timer_t*& timer : timers) {
    REQUIRE_OK(xtc_timer_set(
        scene, random.below(200 * millisecond), [](void* count) { ++*static_cast<int*>(count); },
        &fired, &timer));
  }
  for (int i = 0; i < million; i += 2) REQUIRE_OK(xtc_timer_cancel(timers[i]));
  scene.run();
  REQUIRE_EQ(fired, million / 2);
}

// Gives a process that is running and about to end, and whose loop reads no mail until it has.
xtc_pid_t spawn_dying_process(xtc_loop_t* loop) {
  std::atomic<bool> started = false;
  const auto linger = [](void* flag) {
    *static_cast<std::atomic<bool>*>(flag) = true;
    xtc_sleep_ns(100 * microsecond);
  };
  xtc_pid_t pid = XTC_PID_NONE;
  REQUIRE_OK(xtc_proc_spawn(loop, linger, &started, nullptr, &pid));
  while (!started) REQUIRE_OK(xtc_proc_sleep(20 * microsecond));
  return pid;
}

// The round's number picks the order of events.
void race_with(xtc_loop_t* away, int round) {
  xtc_task_t* task = nullptr;
  xtc_pid_t pid = XTC_PID_NONE;
  REQUIRE_OK(xtc_async(away, idle_fiber, nullptr, &task));
  if (round % 29 == 0) {
    pid = spawn_dying_process(away);
  } else {
    REQUIRE_OK(xtc_proc_spawn(away, idle_call, nullptr, nullptr, &pid));
  }
  if (round % 2 == 0) xtc_yield();
  if (round % 3 == 0) REQUIRE_OK(xtc_cancel(task));
  xtc_send(pid, "x", 1);
  // A monitor that is accepted must be answered.
  if (xtc_monitor(pid, nullptr) == XTC_OK) receive_reason(xtc_down_decode, pid);
  if (round % 5 != 0) {
    const int outcome = outcome_of(task);
    REQUIRE_EQ(outcome, xtc_cancelled(task) == 1 ? XTC_E_ABORTED : XTC_OK);
  }
  REQUIRE_OK(xtc_task_release(task));
}

CHECK("stress/races", "Spawns, cancels, awaits and monitors between two busy threads all settle",
      .native_only = true, .slow = true) {
  const Scene scenes[2];
  std::atomic<int> drivers = 2 * 8;
  xtc_task_t* keepers[2];
  for (const int side : {0, 1}) {
    keepers[side] = scenes[side].fiber([] { REQUIRE_OK(xtc_park(no_timeout)); });
    const auto drive = [&, away = static_cast<xtc_loop_t*>(scenes[1 - side])] {
      for (int round = 0; round < million / 500; ++round) race_with(away, round);
      if (--drivers == 0) {
        for (xtc_task_t* keeper : keepers) wake(keeper);
      }
    };
    for (int i = 0; i < 8; ++i) scenes[side].process(drive);
  }
  const Thread thread([&] { scenes[1].run(); });
  scenes[0].run();
}

}  // namespace
}  // namespace xtc::guest
