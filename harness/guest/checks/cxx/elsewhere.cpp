// Cancels, wakes, closes, destructors and awaits that come from other threads.
#include <deque>
#include <functional>
#include <vector>

#include "harness/guest/checks/cxx/support.hpp"

namespace xtc::guest {
namespace {

int read_error(xtc_socket_t* socket) {
  char byte = 0;
  std::size_t done = 0;
  return xtc_socket_read(socket, &byte, 1, &done, no_timeout) == XTC_E_IO ? errno : 0;
}

Stackless<> park_once() { co_await co::park(); }

CHECK("loop/inbox-overflows", "No request is lost when a stalled loop gets hundreds of each kind",
      .per_poller = true) {
  constexpr int count = 300;
  const LoopThread loop;
  std::vector<Task<>> woken, cancelled;
  std::vector<Timer> timers;
  Connection connection;
  xtc_socket_t* const socket = connection.ours.native();
  Task<int> reader = loop.spawn([socket] { return read_error(socket); });
  loop.spawn([&] {
        for (int index = 0; index < count; ++index) {
          woken.push_back(spawn(park_once()));
          cancelled.push_back(spawn(park_once()));
        }
        let_others_run();
      })
      .get();
  std::atomic<bool> is_stalled{false}, may_go_on{false};
  const Task<> staller = loop.spawn([&] {
    for (int index = 0; index < count; ++index)
      timers.push_back(loop.after(0s, [] { fail("a timer fired after its cancel"); }));
    is_stalled = true;
    wait_for(may_go_on);
  });
  wait_for(is_stalled);
  for (const Task<>& task : woken) Waker(task.native()).wake();
  for (const Task<>& task : cancelled) task.cancel();
  timers.clear();
  connection.ours.close();
  may_go_on = true;
  for (Task<>& task : woken) task.get();
  for (Task<>& task : cancelled) REQUIRE_EQ(error_of([&] { task.get(); }), XTC_E_ABORTED);
  REQUIRE_EQ(reader.get(), EBADF);
}

CHECK("loop/timer-dropped-elsewhere",
      "Once a Timer is gone, on any thread, its call is not running") {
  Loop loop;
  std::atomic<bool> has_begun{false}, is_cancelling{false}, has_ended{false};
  Timer distant = loop.after(1h, [] {});
  Timer firing = loop.after(0s, [&] {
    has_begun = true;
    wait_for(is_cancelling);
    xtc_sleep_ns(2 * millisecond);
    has_ended = true;
  });
  const Thread runner([&] { loop.run(); });
  wait_for(has_begun);
  is_cancelling = true;
  firing.cancel();
  REQUIRE(has_ended);
  distant.cancel();  // which lets the run end
}

CHECK("io/close-elsewhere", "A Socket dropped on any thread wakes the readers on every loop",
      .per_poller = true) {
  const LoopThread loops[2];
  for (const bool from_a_loop : {false, true}) {
    Connection connection;
    std::vector<Task<int>> readers;
    for (const LoopThread& loop : loops) {
      readers.push_back(
          loop.spawn([socket = connection.ours.native()] { return read_error(socket); }));
      loop.spawn(let_others_run).get();
    }
    const auto drop = [&] { connection.ours = {}; };
    from_a_loop ? loops[0].spawn(drop).get() : drop();
    for (Task<int>& reader : readers) REQUIRE_EQ(reader.get(), EBADF);
    char byte[1];
    REQUIRE_EQ(connection.theirs.read(byte), 0);
  }
}

CHECK("io/shared-socket-listener", "Several loops wait in accept on one Socket",
      .per_poller = true) {
  const LoopThread loops[3];
  const Socket listener = Socket::listen("127.0.0.1", 0);
  std::vector<Task<>> servers;
  for (const LoopThread& loop : loops) {
    servers.push_back(loop.spawn([&] { listener.accept().write("!"); }));
    loop.spawn(let_others_run).get();
  }
  for (std::size_t client = 0; client < std::size(loops); ++client) {
    char byte[1];
    REQUIRE_EQ(Socket::connect("127.0.0.1", listener.port()).read(byte), 1);
  }
  for (Task<>& server : servers) server.get();
}

CHECK("loop/drops-race-fini",
      "A Socket, Timer or Task can go on one thread as another frees its loop",
      .per_poller = true) {
  for (int round = 0; round < 24; ++round) {
    Connection connection;
    std::optional<Loop> loop(std::in_place);
    std::atomic<bool> has_ended{false}, is_ready{false};
    Task<> task = loop->spawn([&, socket = connection.ours.native()] {
      const OnExit guard{[&] { yield(), has_ended = true; }};
      read_error(socket);
      sleep_for(1h);
    });
    Timer timer = loop->after(1h, [] {});
    loop->spawn(let_others_run).get();
    const Thread dropper([&] {
      is_ready = true;
      for (int step = round; step < round + 3; ++step) {
        if (step % 3 == 0) connection.ours = {};
        if (step % 3 == 1) timer = {};
        if (step % 3 == 2) task = {};
      }
      REQUIRE(has_ended);
    });
    if (round % 2 == 0) wait_for(is_ready);
    loop.reset();
  }
}

CHECK("loop/fini-takes-over",
      "A loop that another thread runs for a Task's clean-up can be freed") {
  std::optional<Loop> loop(std::in_place);
  std::atomic<bool> is_cleaning_up{false};
  Semaphore bystander_has_ended(0);
  const Task<> bystander = loop->spawn([&] {
    const OnExit guard{[&] { bystander_has_ended.release(); }};
    park();
  });
  Task<> dropped = loop->spawn([&] {
    const OnExit guard{[&] {
      is_cleaning_up = true;
      bystander_has_ended.acquire();
    }};
    park();
  });
  loop->spawn(let_others_run).get();
  const Thread dropper([&] { dropped = {}; });
  wait_for(is_cleaning_up);
  loop.reset();
  REQUIRE(bystander.done());
}

// Its child's clean-up lasts for as long as `linger` takes.
Stackless<> drop_lingering_child(std::function<void()> linger) {
  const Task<> child = spawn([&] {
    const OnExit guard{[&] { linger(); }};
    park();
  });
  co_await co::yield();
}

CHECK("exec/await-ends-between-drops",
      "An await returns although the loops take turns at dropping Tasks from within") {
  const Executor executor(2);
  Semaphore first_may_end(0);
  std::atomic<bool> first_is_nested{false};
  const Task<> idle = executor.spawn([] { park(); });
  const Task<> first = executor.loop(0).spawn(drop_lingering_child([&] {
    first_is_nested = true;
    first_may_end.acquire();
  }));
  // The run is told to end during the first drop, and the second outlasts that one.
  const Task<> second = executor.loop(1).spawn([&] {
    while (!first_is_nested) sleep_for(100us);
    sleep_for(10ms);
    spawn(drop_lingering_child([&] {
      first_may_end.release();
      sleep_for(10ms);
    })).wait();
  });
  executor.loop(1)
      .spawn([&] {
        while (!first_is_nested) sleep_for(100us);
      })
      .get();
}

CHECK("loop/many-threads-await",
      "Any number of threads await at once, on an idle loop or executor") {
  const auto test = [](const auto& place) {
    constexpr int threads = 6;
    Semaphore all_here(0);
    std::atomic<int> arrived{0};
    std::deque<Thread> awaiters;
    for (int number = 0; number < threads; ++number) {
      awaiters.emplace_back([&, number] {
        auto task = place.spawn([&] {
          if (++arrived == threads) all_here.release(threads);
          all_here.acquire();
          return number;
        });
        REQUIRE_EQ(task.get(), number);
        for (int round = 0; round < 20; ++round)
          REQUIRE_EQ(place.spawn([round] { return round; }).get(), round);
      });
    }
  };
  test(Loop());
  stage("on an executor");
  test(Executor(2));
}

CHECK("loop/await-foreign-idle",
      "An await on an idle loop that the thread may not run is an error") {
  const Loop loop;
  Task<> started = loop.spawn([] { park(); });
  loop.spawn([] {}).get();
  {
    const Thread stranger([&] { REQUIRE_EQ(error_of([&] { started.wait(); }), XTC_E_INVAL); });
  }
  Waker(started.native()).wake();
  started.get();
}

CHECK("exec/spreads-evenly", "Fibers that stay are spread over the loops, whoever spawns them") {
  constexpr int fibers = 100;
  const Executor executor(2);
  std::atomic<int> on_loop[2] = {};
  Semaphore started(0);
  const auto acceptor = [&] {
    for (int fiber = 0; fiber < fibers; ++fiber) {
      executor
          .spawn([&] {
            ++on_loop[xtc_exec_loop_id()];
            started.release();
            sleep_for(1h);
          })
          .detach();
      if (fiber % 4 != 3) continue;
      for (int waited = 0; waited < 4; ++waited) started.acquire();
    }
  };
  executor.loop(0).spawn(acceptor).get();
  for (const std::atomic<int>& count : on_loop) REQUIRE_GE(count.load(), fibers / 4);
}

}  // namespace
}  // namespace xtc::guest
