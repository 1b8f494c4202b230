// A wait that is always over at once must still let the loop's timers and other tasks run.
#include <functional>

#include "harness/guest/checks/cxx/support.hpp"

namespace xtc::guest {
namespace {

struct AlwaysReady {
  Mutex mutex;
  Semaphore permits{Semaphore::max()};
  Channel<int> channel{1};
  Task<> ended = spawn([] {});
};

// `start` gives a process that never stops waiting. Only a timer, and then a cancel, can end it.
void require_gives_way(const std::function<Pid(AlwaysReady&)>& start) {
  in_process([&] {
    AlwaysReady ready;
    const Pid pid = start(ready);
    monitor(pid);
    sleep_for(300us);
    xtc::exit(pid, 9);
    REQUIRE_EQ(receive_reason(xtc_down_decode, pid), 9);
  });
}

CHECK("fiber/ready-waits-give-way", "A fiber whose wait is always ready starves nothing") {
  using Wait = void (*)(AlwaysReady&);
  const std::pair<const char*, Wait> waits[] = {
      {"receive", [](AlwaysReady&) { send(self(), 1), receive(); }},
      {"park", [](AlwaysReady&) { Waker::current().wake(), park(); }},
      {"await", [](AlwaysReady& ready) { xtc_await(ready.ended.native(), nullptr); }},
      {"Task::wait", [](AlwaysReady& ready) { ready.ended.wait(); }},
      {"lock", [](AlwaysReady& ready) { ready.mutex.lock(), ready.mutex.unlock(); }},
      {"acquire", [](AlwaysReady& ready) { ready.permits.acquire(); }},
      {"channel", [](AlwaysReady& ready) { ready.channel.send(1), ready.channel.receive(); }},
      {"select", [](AlwaysReady& ready) { select(on_end(ready.ended, [] {})); }},
      {"group", [](AlwaysReady&) { TaskGroup().wait(); }},
      {"a group's child",
       [](AlwaysReady&) {
         TaskGroup group;
         group.spawn([] {});
         group.wait();
       }},
      {"with_timeout", [](AlwaysReady&) { with_timeout(0s, [] { park(); }); }}};
  for (const auto& entry : waits) {
    stage(entry.first);
    require_gives_way([wait = entry.second](AlwaysReady& ready) {
      return spawn_process(this_loop(), [&ready, wait] {
        for (;;) wait(ready);
      });
    });
  }
}

Stackless<> wait_for_ever(int kind, AlwaysReady& ready) {
  for (;;) {
    if (kind == 0) {
      send(self(), 1);
      co_await co::receive();
    } else if (kind == 1) {
      Waker::current().wake();
      co_await co::park();
    } else if (kind == 2) {
      co_await ready.ended;
    } else {
      co_await co::acquire(ready.permits);
    }
  }
}

CHECK("stackless/ready-waits-give-way", "A coroutine whose wait is always ready starves nothing") {
  for (int kind = 0; kind < 4; ++kind) {
    stage(text("wait %d", kind));
    require_gives_way([kind](AlwaysReady& ready) {
      return spawn_process(this_loop(), wait_for_ever(kind, ready));
    });
  }
}

CHECK("fiber/swallowed-cancel-gives-way", "A fiber that swallows every cancel starves nothing") {
  in_fiber([] {
    for (const Timeout timeout : {forever, Timeout(0s)}) {
      static bool may_end;
      may_end = false;
      const Pid stubborn = spawn_process(this_loop(), [timeout] {
        xtc_cancel(xtc_task_current());
        while (!may_end) {  // NOLINT(bugprone-infinite-loop): another fiber sets it
          try {
            receive(timeout);
          } catch (...) {
          }
        }
      });
      sleep_for(300us);
      may_end = true;
      while (xtc_send(stubborn, "", 0) != XTC_E_INVAL) yield();
    }
  });
}

}  // namespace
}  // namespace xtc::guest
