// xtc::wait_signal.
#include "harness/guest/checks/io/services.hpp"

#ifndef _WIN32
#include <sys/wait.h>
#endif

namespace xtc::guest::io {
namespace {

void skip_if_handlers_swap_thread_locals() {
#ifdef __i386__
  if (emulated())
    skip("after a signal, qemu-i386 7.2 gives a thread another's thread-local storage");
#endif
}

Stackless<int> await_ending() { co_return co_await co::wait_signal({SIGINT, SIGTERM}); }

CHECK("io/wait-signal", "A signal on any thread ends one wait, and none is lost between two",
      .per_poller = true) {
  skip_if_handlers_swap_thread_locals();
  in_fiber([] {
    Task<int> stackful = spawn([] { return wait_signal({SIGINT}); });
    settle();
    Task<int> stackless = spawn(await_ending());
    settle();
    {
      const Thread other([] { std::raise(SIGTERM); });
    }
    REQUIRE_EQ(stackless.get(), SIGTERM);
    REQUIRE(!stackful.done());
    std::raise(SIGINT);
    REQUIRE_EQ(stackful.get(), SIGINT);

    for (const int number : {SIGINT, SIGINT, SIGINT, SIGTERM}) std::raise(number);
    const int first = wait_signal({SIGINT, SIGTERM});
    REQUIRE_EQ(first + wait_signal({SIGINT, SIGTERM}), SIGINT + SIGTERM);
    REQUIRE_EQ(wait_signal({SIGINT, SIGTERM}, 0ms), SIGINT);
    REQUIRE_EQ(wait_signal({SIGINT, SIGTERM}, 0ms), SIGINT);
    REQUIRE_EQ(error_of([] { wait_signal({SIGINT, SIGTERM}, 1ms); }), XTC_E_AGAIN);
  });
  for (const int refused : {0, -1, SIGSEGV, 1000})
    REQUIRE_EQ(error_of([&] { wait_signal({SIGINT, refused}, 0ms); }), XTC_E_INVAL);
}

CHECK("io/select-signal", "A signal is a case of select, and a cancelled wait takes none",
      .per_poller = true) {
  skip_if_handlers_swap_thread_locals();
  in_fiber([] {
    int seen = 0;
    const auto look = [&](Timeout timeout) {
      select(on_signal({SIGTERM}, [&](int number) { seen = number; }),
             on_timeout(timeout, [&] { seen = -1; }));
    };
    look(1ms);
    REQUIRE_EQ(seen, -1);
    const Task<> cancelled = start([&] { look(forever); });
    std::raise(SIGTERM);
    cancelled.cancel();
    cancelled.wait();
    REQUIRE_EQ(seen, -1);
    look(0ms);
    REQUIRE_EQ(seen, SIGTERM);

    Channel<int> silent(0);
    Task<> waiter = start([&] {
      select(on_receive(silent, [](std::optional<int>) {}),
             on_signal({SIGINT}, [&](int number) { seen = number; }));
    });
    std::raise(SIGINT);
    waiter.get();
    REQUIRE_EQ(seen, SIGINT);
  });
}

CHECK("io/raise-on-library-thread",
      "A signal that is raised on an executor or in a blocking call reaches its wait") {
  skip_if_handlers_swap_thread_locals();
  // Each of the two threads is at work before its signal is caught.
  Executor(1)
      .spawn([] {
        catch_signals({SIGTERM});
        std::raise(SIGTERM);
        REQUIRE_EQ(wait_signal({SIGTERM}, 20s), SIGTERM);
        blocking([] {
          catch_signals({SIGINT});
          std::raise(SIGINT);
        });
        REQUIRE_EQ(wait_signal({SIGINT}, 20s), SIGINT);
        blocking([] {
          std::raise(SIGTERM);
          REQUIRE_EQ(wait_signal({SIGTERM}, 20s), SIGTERM);
        });
#ifndef _WIN32
        restore_signals({SIGTERM});
        // On the loop's own stack, since under ucontext each fiber has a mask of its own.
        sigset_t mask;
        const Timer reader =
            this_loop().after(1ms, [&] { pthread_sigmask(SIG_BLOCK, nullptr, &mask); });
        sleep_for(2ms);
        REQUIRE(sigismember(&mask, SIGTERM) == 1 && sigismember(&mask, SIGINT) == 0);
#endif
      })
      .get();
}

CHECK("io/signal-handlers",
      "Signals that every thread blocks still come; handlers are given back") {
  static std::atomic<int> handled{0};
  std::signal(SIGINT, [](int) { ++handled; });
  catch_signals({SIGINT, SIGTERM});
  std::raise(SIGINT);
  restore_signals({SIGINT});
  REQUIRE_EQ(handled.load(), 0);
  std::raise(SIGINT);
  REQUIRE_EQ(handled.load(), 1);
#ifndef _WIN32
  const pid_t child = fork();
  if (child == 0) {
    std::raise(SIGTERM);
    _exit(0);
  }
  int status = 0;
  REQUIRE_EQ(waitpid(child, &status, 0), child);
  REQUIRE(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
  REQUIRE_EQ(error_of([] { wait_signal({SIGTERM}, 0ms); }), XTC_E_AGAIN);

  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  kill(getpid(), SIGTERM);
  REQUIRE_EQ(wait_signal({SIGTERM}), SIGTERM);
#endif
}

// Or after restore_signals, a call that is under way would take it from the program's sigwait.
CHECK("io/signal-stays-blocked", "A signal that the program blocks is blocked in blocking calls") {
#ifdef _WIN32
  skip("Windows has no signal masks");
#else
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  catch_signals({SIGTERM});
  in_fiber([&] { blocking([&] { pthread_sigmask(SIG_BLOCK, nullptr, &blocked); }); });
  REQUIRE_EQ(sigismember(&blocked, SIGTERM), 1);
#endif
}

}  // namespace
}  // namespace xtc::guest::io
