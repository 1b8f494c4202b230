// Fibers, timers, processes and the executor through the C++ API.
#include <cerrno>
#include <cstring>
#include <memory>
#include <string>

#include "harness/guest/checks/cxx/support.hpp"

namespace xtc::guest {
namespace {

CHECK("fiber/cxx-results", "A task gives a typed result, which may be move-only or over-aligned") {
  struct alignas(128) Wide {
    int value;
  };
  const Loop loop;
  Task<std::unique_ptr<int>> boxed = loop.spawn([box = std::make_unique<int>(3)]() mutable {
    yield();
    return std::move(box);
  });
  Task<int> aligned = loop.spawn([&, wide = Wide{4}] {
    const volatile auto address = reinterpret_cast<std::uintptr_t>(&wide);
    REQUIRE_EQ(address % alignof(Wide), 0);
    return wide.value + *boxed.get();
  });
  REQUIRE(!aligned.done());
  REQUIRE_EQ(aligned.get(), 7);
  REQUIRE(aligned.done() && !aligned.cancelled());
  REQUIRE_EQ(error_of([] { Task<int>().get(); }), XTC_E_INVAL);
}

CHECK("fiber/cxx-taken-once", "A second get() of a value or exception is an error") {
  const Loop loop;
  Task<std::unique_ptr<int>> value = loop.spawn([] { return std::make_unique<int>(3); });
  REQUIRE(*value.get() == 3);
  REQUIRE_EQ(error_of([&] { value.get(); }), XTC_E_INVAL);
  Task<> thrower = loop.spawn([] { throw 5; });
  REQUIRE_EQ(thrown_by([&] { thrower.get(); }), 5);
  REQUIRE_EQ(error_of([&] { thrower.get(); }), XTC_E_INVAL);
  Task<> plain = loop.spawn([] {});
  for (int i = 0; i < 2; ++i) REQUIRE_OK(error_of([&] { plain.get(); }));
}

std::string message_of(auto call) try {
  call();
  return "";
} catch (const Error& error) {
  return error.what();
}

CHECK("fiber/cxx-error-text", "An Error's text names its cause") {
  errno = EMFILE;
  REQUIRE_EQ(message_of([] { throw Error(XTC_E_IO); }), std::strerror(EMFILE));
  REQUIRE(message_of([] { Loop{"uring"}; }).starts_with("unknown poller"));
  REQUIRE(message_of([] { Socket::listen("localhost", 0); }).find("numeric") != std::string::npos);
}

CHECK("fiber/cxx-exception", "An exception is carried to the awaiter") {
  const Loop loop;
  Task<> inner = loop.spawn([] {
    sleep_for(100us);
    throw 5;
  });
  Task<> outer = loop.spawn([&] { throw thrown_by([&] { inner.get(); }) + 1; });
  REQUIRE_EQ(thrown_by([&] { outer.get(); }), 6);
}

CHECK("fiber/cxx-scope",
      "Dropping a task cancels it and waits, even while its owner is cancelled") {
  const Loop loop;
  Log log;
  Task<> parent = loop.spawn([&] {
    const OnExit local{[&] { log("parent"); }};
    const Task<> child = spawn([&] {
      defer([&] {
        sleep_for(100us);
        log("child");
      });
      loop.stop();
      sleep_for(std::chrono::hours::max());
    });
    park();
  });
  loop.run();
  parent.cancel();
  REQUIRE_EQ(error_of([&] { parent.get(); }), XTC_E_ABORTED);
  REQUIRE(parent.cancelled());
  REQUIRE_EQ(log, "child parent");
}

CHECK("fiber/cxx-cancel-beats-value", "A cancelled task gives no value, even if it returns one") {
  const Loop loop;
  Task<int> task = loop.spawn([] {
    REQUIRE_OK(xtc_cancel(xtc_task_current()));
    return 7;
  });
  REQUIRE_EQ(error_of([&] { task.get(); }), XTC_E_ABORTED);
  REQUIRE(task.cancelled());
}

CHECK("fiber/cxx-drop-with-cancel-due",
      "Dropping a task is safe while its owner has a cancel due") {
  const Loop loop;
  bool dropped = false;
  const auto owner = [&] {
    {
      const Task<> child = spawn([] { park(); });
      yield();
      REQUIRE_OK(xtc_cancel(xtc_task_current()));
    }
    dropped = true;
  };
  loop.spawn(owner).wait();
  REQUIRE(dropped);
}

CHECK("fiber/cxx-drop-after-stop",
      "Dropping a task waits for it even if the loop is told to stop") {
  const Loop loop;
  bool cleaned = false;
  {
    const Task<> task = loop.spawn([&] {
      defer([&] {
        loop.stop();
        sleep_for(100us);
        cleaned = true;
      });
      loop.stop();
      park();
    });
    loop.run();
  }
  REQUIRE(cleaned);
}

CHECK("fiber/cxx-captures",
      "Captures go when the fiber ends, whether it ran, was detached or not") {
  const auto token = std::make_shared<int>();
  Task<> outliver;
  {
    const Loop loop;
    const Task<> kept = loop.spawn([token] {});
    loop.spawn([token] { ++*token; }).detach();
    loop.run();
    REQUIRE_EQ(*token, 1);
    REQUIRE_EQ(token.use_count(), 1);

    REQUIRE_OK(xtc_loop_set_fiber_limit(loop.native(), 1));
    outliver = loop.spawn([token] { ++*token; });
    REQUIRE_EQ(error_of([&] { loop.spawn([token] {}).detach(); }), XTC_E_NOMEM);
  }
  REQUIRE_EQ(*token, 1);
  REQUIRE_EQ(token.use_count(), 1);
  REQUIRE_EQ(error_of([&] { outliver.get(); }), XTC_E_ABORTED);
}

CHECK("fiber/cxx-cancel-hold", "Under a CancelHold, a noexcept function waits and returns") {
  const Loop loop;
  Log log;
  const Task<> task = loop.spawn([&] {
    [&]() noexcept {
      const CancelHold hold;
      sleep_for(100us);
      yield();
      log("held");
    }();
    yield();
    log("too far");
  });
  loop.spawn([&] { task.cancel(); }).wait();
  loop.run();
  REQUIRE_EQ(log, "held");
}

CHECK("loop/cxx-timers", "A Timer fires once, is withdrawn when dropped, and may replace itself") {
  const Loop loop;
  Log log;
  Timer timer;
  timer = loop.after(-1s, [&] {
    timer = loop.after(0.1ms, [&] { log("second"); });
    log("first");
  });
  {
    const Timer dropped = loop.after(1h, [] {});
  }
  loop.run();
  REQUIRE_EQ(log, "first second");
  REQUIRE_EQ(error_of([] { sleep_for(1h); }), XTC_E_INVAL);
  REQUIRE_LT(error_of([] { Loop{"carrier-pigeon"}; }), 0);
}

CHECK("proc/cxx-messages", "Processes exchange values and text, and hear of each other's end") {
  const Loop loop;
  Log log;
  const Pid doubler = spawn_process(loop, [] {
    const Pid client = receive().as<Pid>();
    const Message number = receive();
    REQUIRE_EQ(error_of([&] { number.as<char>(); }), XTC_E_RANGE);
    send(client, "unasked");
    send(client, number.as<int>() * 2);
    xtc::exit(3);
  });
  spawn_process(loop, [&] {
    monitor(doubler);
    send(doubler, self());
    send(doubler, 21);
    log("got", receive_if([](std::string_view m) { return m.size() == sizeof(int); }).as<int>());
    log(receive().text());
    const Message notice = receive();
    REQUIRE(!notice.as_exit());
    log("down", notice.as_down().value().reason);
    REQUIRE(!receive(100us));
    log("send", error_of([&] { send(doubler, 1); }));
  });
  loop.run();
  REQUIRE_EQ(log, "got42 unasked down3 send-1");
}

Stackless<int> loop_index_after_nap() {
  co_await co::sleep_for(100us);
  co_return xtc_exec_loop_id();
}

CHECK("exec/cxx", "Both kinds of fiber, wakers and blocking calls work on an executor") {
  const Executor executor(2);
  Task<int> sum = executor.spawn([&] {
    Task<int> stackless = executor.loop(1).spawn(loop_index_after_nap());
    Task<int> movable = executor.spawn(loop_index_after_nap());
    const Task<> waking = executor.loop(0).spawn([waker = Waker::current()] { waker.wake(); });
    REQUIRE(park());
    REQUIRE_EQ(thrown_by([] { blocking([] { throw 5; }); }), 5);
    REQUIRE_GE(movable.get(), 0);
    return stackless.get() + *blocking([] { return std::make_unique<int>(10); });
  });
  executor.run();
  REQUIRE_EQ(sum.get(), 11);
}

}  // namespace
}  // namespace xtc::guest
