// Mutexes, condition variables and semaphores.
#include <shared_mutex>
#include <vector>

#include "harness/guest/checks/cxx/support.hpp"

namespace xtc::guest {
namespace {

Stackless<> log_when_locked(Mutex& mutex, Log& log) {
  co_await co::lock(mutex);
  const std::lock_guard held(mutex, std::adopt_lock);
  co_await co::yield();
  log("stackless");
}

CHECK("sync/mutex-order", "Waiters get a mutex in order, and nobody barges in") {
  in_fiber([] {
    Mutex mutex;
    Log log;
    const auto enter = [&](const char* word) {
      const std::lock_guard held(mutex);
      yield();
      log(word);
    };
    mutex.lock();
    const Task<> first = spawn([&] { enter("first"); });
    const Task<> second = spawn(log_when_locked(mutex, log));
    const Task<> third = spawn([&] { enter("third"); });
    yield();
    mutex.unlock();
    REQUIRE(!mutex.try_lock());
    enter("again");
    REQUIRE_EQ(log, "first stackless third again");
  });
}

CHECK("sync/mutex-misuse", "Locking twice, or unlocking what another holds, is an error") {
  Mutex mutex;
  const auto misuse = [&] {
    REQUIRE_EQ(error_of([&] { mutex.unlock(); }), XTC_E_INVAL);
    const std::lock_guard held(mutex);
    REQUIRE_EQ(error_of([&] { mutex.lock(); }), XTC_E_DEADLK);
    REQUIRE_EQ(xtc_mutex_lock_shared(mutex.native(), hour), XTC_E_DEADLK);
    REQUIRE_EQ(xtc_mutex_unlock_shared(mutex.native()), XTC_E_INVAL);
    const auto stranger = [&] {
      REQUIRE_EQ(error_of([&] { mutex.unlock(); }), XTC_E_INVAL);
      REQUIRE(!mutex.try_lock_until(std::chrono::system_clock::now() + 100us));
    };
    const Thread thread(stranger);
    const Loop loop;
    (xtc_loop_current() != nullptr ? spawn(stranger) : loop.spawn(stranger)).get();
  };
  misuse();
  in_fiber(misuse);
}

Stackless<> read_and_log(SharedMutex& mutex, Log& log) {
  const bool at_once = co_await co::try_lock_shared_for(mutex, 0s);
  REQUIRE(!at_once);
  co_await co::lock_shared(mutex);
  log("reader");
  mutex.unlock_shared();
}

CHECK("sync/shared-mutex", "Readers share, and queue behind a writer only while it waits") {
  in_fiber([] {
    for (const bool writer_gives_up : {false, true}) {
      SharedMutex mutex;
      Log log;
      std::shared_lock reading(mutex);
      spawn([&] { const std::shared_lock also(mutex); }).get();
      const Task<> writer = spawn([&] {
        const std::lock_guard held(mutex);
        yield();
        log("writer");
      });
      Task<> readers[] = {spawn(read_and_log(mutex, log)), spawn(read_and_log(mutex, log))};
      yield();
      REQUIRE_EQ(log, "");
      writer_gives_up ? writer.cancel() : reading.unlock();
      for (Task<>& reader : readers) reader.get();
      REQUIRE_EQ(log, writer_gives_up ? "reader reader" : "writer reader reader");
    }
  });
}

CHECK("sync/mutex-excludes", "Fibers on several loops and plain threads never hold one together") {
  constexpr int rounds = 200;
  SharedMutex mutex;
  int count = 0;
  const auto work = [&] {
    for (int round = 0; round < rounds; ++round) {
      std::unique_lock writing(mutex);
      int seen = count;
      yield();
      count = seen + 1;
      writing.unlock();
      const std::shared_lock reading(mutex);
      seen = count;
      yield();
      REQUIRE_EQ(count, seen);
    }
  };
  {
    const Thread thread(work);
    const Executor executor(2);
    for (int index = 0; index < 4; ++index) executor.loop(index % 2).spawn(work).detach();
    executor.run();
  }
  REQUIRE_EQ(count, 5 * rounds);
}

struct Monitor {
  Mutex mutex;
  ConditionVariable changed;
  int woken = 0;
  int left_locked = 0;

  // It fails unless the caller holds the mutex.
  auto count_leaving() {
    return OnExit{[this] { left_locked += xtc_mutex_lock(mutex.native(), 0) == XTC_E_DEADLK; }};
  }
  void wait_in_fiber(bool in_c) {
    std::unique_lock held(mutex);
    const auto leaving = count_leaving();
    if (in_c) {
      REQUIRE_OK(xtc_cond_wait(changed.native(), mutex.native(), no_timeout));
    } else {
      changed.wait(held);
    }
    ++woken;
  }
  Stackless<> wait_stackless() {
    co_await co::lock(mutex);
    std::unique_lock held(mutex, std::adopt_lock);
    const auto leaving = count_leaving();
    woken += co_await co::wait(changed, held);
  }
  // One of each kind.
  std::vector<Task<>> start_waiters() {
    std::vector<Task<>> waiters;
    for (const bool in_c : {false, true})
      waiters.push_back(spawn([this, in_c] { wait_in_fiber(in_c); }));
    waiters.push_back(spawn(wait_stackless()));
    let_others_run();
    return waiters;
  }
};

CHECK("sync/condition-notify",
      "notify_one wakes one waiter, notify_all the rest, and none is kept") {
  in_fiber([] {
    Monitor monitor;
    monitor.changed.notify_all();
    const auto waiters = monitor.start_waiters();
    REQUIRE_EQ(monitor.woken, 0);
    monitor.changed.notify_one();
    let_others_run();
    REQUIRE_EQ(monitor.woken, 1);
    monitor.changed.notify_all();
    let_others_run();
    REQUIRE_EQ(monitor.woken, 3);
    REQUIRE_EQ(monitor.left_locked, 3);
  });
}

CHECK("sync/condition-cancel", "A cancelled waiter takes the lock again, and uses up no notify") {
  in_fiber([] {
    Monitor monitor;
    const auto cancelled = monitor.start_waiters();
    const auto others = monitor.start_waiters();
    std::unique_lock held(monitor.mutex);
    for (const Task<>& waiter : cancelled) waiter.cancel();
    monitor.changed.notify_one();
    let_others_run();
    for (const Task<>& waiter : cancelled) REQUIRE(!waiter.done());
    held.unlock();
    others.front().wait();
    for (const Task<>& waiter : cancelled) waiter.wait();
    REQUIRE_EQ(monitor.woken, 1);
    REQUIRE_EQ(monitor.left_locked, 4);
  });
}

CHECK("sync/condition-timeout", "A timeout, with_timeout or a stop token ends a wait, lock held") {
  Monitor monitor;
  // On a slow machine the time may run out before the waiter has the lock at all.
  const auto until_it_waits = [&](auto ends_in_time) {
    const int before = monitor.left_locked;
    for (auto timeout = 200us; monitor.left_locked == before; timeout *= 2) {
      REQUIRE(timeout < 10s);
      REQUIRE(!ends_in_time(timeout));
    }
  };
  const auto time_out = [&] {
    until_it_waits([&](Timeout timeout) {
      return with_timeout(timeout, [&] { monitor.wait_in_fiber(false); });
    });
    std::unique_lock held(monitor.mutex);
    const auto leaving = monitor.count_leaving();
    REQUIRE(!monitor.changed.wait_for(held, 200us, [] { return false; }));
    REQUIRE_EQ(xtc_cond_wait(monitor.changed.native(), monitor.mutex.native(), 1), XTC_E_AGAIN);
    std::stop_source source;
    const Thread stopper([&] { source.request_stop(); });
    REQUIRE(!monitor.changed.wait(held, source.get_token(), [] { return false; }));
  };
  time_out();
  in_fiber(time_out);
  const auto stackless = [&](Timeout timeout) -> Stackless<bool> {
    co_return co_await co::with_timeout(timeout, monitor.wait_stackless());
  };
  until_it_waits([&](Timeout timeout) { return Loop().spawn(stackless(timeout)).get(); });
  REQUIRE_EQ(monitor.left_locked, 5);
  REQUIRE(monitor.mutex.try_lock());
}

CHECK("sync/condition-across-threads", "Loops and a thread take turns by one, and miss no notify") {
  constexpr int turns = 300;
  Monitor monitor;
  int turn = 0;
  const auto play = [&](int first) {
    std::unique_lock held(monitor.mutex);
    for (int mine = first; mine < turns; mine += 3) {
      monitor.changed.wait(held, [&] { return turn == mine; });
      ++turn;
      monitor.changed.notify_all();
    }
  };
  const LoopThread loops[2];
  Task<> players[] = {loops[0].spawn([&] { play(0); }), loops[1].spawn([&] { play(1); })};
  play(2);
  for (Task<>& player : players) player.get();
  REQUIRE_EQ(turn, turns);
}

Stackless<> take_permit(Semaphore& semaphore, Log& log, int number) {
  const bool in_time = co_await co::try_acquire_for(semaphore, 0s);
  if (!in_time) co_await co::acquire(semaphore);
  log("w", number);
}

CHECK("sync/semaphore", "A release serves that many waiters in order, and keeps what is left") {
  in_fiber([] {
    Semaphore semaphore(1);
    Log log;
    for (int number = 0; number < 4; ++number) spawn(take_permit(semaphore, log, number)).detach();
    let_others_run();
    REQUIRE_EQ(log, "w0");
    semaphore.release(2);
    REQUIRE(!semaphore.try_acquire());
    let_others_run();
    REQUIRE_EQ(log, "w0 w1 w2");
    semaphore.release(3);
    semaphore.acquire();
    REQUIRE(semaphore.try_acquire_for(1h));
    REQUIRE(!semaphore.try_acquire_until(std::chrono::steady_clock::now() + 100us));
    let_others_run();
  });
}

}  // namespace
}  // namespace xtc::guest
