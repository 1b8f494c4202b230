// The library within its process: forks, exits, signals, cores and limits.
#include <sched.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <csignal>
#include <cstdlib>

#include "harness/guest/build_traits.hpp"
#include "harness/guest/checks/cxx/support.hpp"
#include "harness/guest/checks/support/memory_probe.hpp"

namespace xtc::guest {
namespace {

// The child's exit status. `body` must exit.
int status_of_child(auto body) {
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    alarm(60);  // or one that hangs would outlive the check
    body();
    _exit(99);
  }
  int status = 0;
  REQUIRE_EQ(waitpid(child, &status, 0), child);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

// LeakSanitizer takes what other threads hold for leaks. Call this before any static is made.
void skip_leak_check_in_children() {
  static const pid_t parent = getpid();
  if (sanitized) REQUIRE_EQ(std::atexit([] { getpid() != parent ? _exit(3) : void(); }), 0);
}

CHECK("exec/forked-child-exits", "A forked child that only exits hangs nowhere, and harms nobody",
      .per_poller = true) {
  skip_leak_check_in_children();
  static const pid_t parent = getpid();
  static const Loop loop;
  static const Executor executor(2);
  static const Connection connection;
  static Channel<int> channel(1);
  static const Timer timer = loop.after(1h, [] {});
  static const Task<> receiver = executor.spawn([] { channel.receive(); });
  static const Task<> echo = loop.spawn([] {
    const OnExit guard{[] { REQUIRE_EQ(getpid(), parent); }};
    for (char byte[1];;) connection.ours.write({byte, connection.ours.read(byte)});
  });
  const auto round_trip = [] {
    char byte[1];
    connection.theirs.write("x");
    REQUIRE_EQ(connection.theirs.read(byte), 1);
    blocking([] {});
  };
  const auto fork_and_exit = [] { REQUIRE_EQ(status_of_child([] { std::exit(3); }), 3); };
  executor.spawn([] {}).get();
  loop.spawn(round_trip).get();
  fork_and_exit();
  loop.spawn(round_trip).get();
  stage("from a fiber");
  loop.spawn(fork_and_exit).get();
  executor.spawn(fork_and_exit).get();
  loop.spawn(round_trip).get();
  REQUIRE(channel.send(1));
  receiver.wait();
}

CHECK("exec/exit-midway", "exit() in a blocking call or a fiber ends a program with static loops") {
#if defined(__linux__) && !defined(__GLIBC__)
  skip("musl gives a library no sign that exit() has begun");
#endif
  skip_leak_check_in_children();
  for (int way = 0; way < 4; ++way) {
    stage(text("way %d", way));
    const auto child = [way] {
      static const Loop loop;
      static const Executor executor(2);
      static Semaphore never(0);
      const auto leave = [way] {
        spawn([] { never.acquire(); }).detach();
        yield();
        way % 2 == 0 ? std::exit(3) : blocking([] { std::exit(3); });
      };
      static Task<> task;
      task = way < 2 ? loop.spawn(leave) : executor.spawn(leave);
      task.wait();
    };
    REQUIRE_EQ(status_of_child(child), 3);
  }
}

CHECK("exec/signals-blocked", "The library's threads block signals, but for SIGPROF and faults") {
  const auto blocks = [](int signal) {
    sigset_t mask;
    REQUIRE_EQ(pthread_sigmask(SIG_BLOCK, nullptr, &mask), 0);
    return sigismember(&mask, signal) == 1;
  };
  const auto require_mask = [&] {
    for (const int signal : {SIGINT, SIGTERM, SIGCHLD, SIGUSR1}) REQUIRE(blocks(signal));
    for (const int signal : {SIGPROF, SIGSEGV}) REQUIRE(!blocks(signal));
    REQUIRE_EQ(status_of_child([&] { _exit(blocks(SIGTERM) ? 1 : 0); }), 0);
  };
  REQUIRE(!blocks(SIGTERM));
  Executor(1).spawn(require_mask).get();
  in_fiber([&] { blocking(require_mask); });
  REQUIRE(!blocks(SIGTERM));
}

CHECK("exec/usable-cores", "By default an executor has a loop for each core that it may use") {
#ifdef __linux__
  cpu_set_t cores[8];
  REQUIRE_EQ(sched_getaffinity(0, sizeof cores, cores), 0);
  for (std::size_t core = 0; CPU_COUNT_S(sizeof cores, cores) > 1; ++core)
    CPU_CLR_S(core, sizeof cores, cores);
  REQUIRE_EQ(sched_setaffinity(0, sizeof cores, cores), 0);
  REQUIRE_EQ(Executor().size(), 1);
#else
  skip("only Linux behaves so");
#endif
}

CHECK("exec/no-trace",
      "The default poller frees a dead server's port at once, and interrupts nothing") {
  unsetenv("XTC_POLLER");
  const std::uint16_t port = Socket::listen("127.0.0.1", 0).port();
  const auto serve_and_die = [&] {
    Socket listener;
    if (error_of([&] { listener = Socket::listen("127.0.0.1", port); }) != XTC_OK) _exit(1);
    const Loop loop;
    const Timer killer = loop.after(1ms, [] { _exit(3); });
    loop.spawn([&] { listener.accept(); }).get();
  };
  for (int restart = 0; restart < 3; ++restart) REQUIRE_EQ(status_of_child(serve_and_die), 3);

  int pair[2];
  REQUIRE_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, pair), 0);
  const timeval limit{0, 30'000};
  REQUIRE_EQ(setsockopt(pair[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit), 0);
  in_fiber([] { sleep_for(100us); });
  char byte = 0;
  REQUIRE_EQ(recv(pair[0], &byte, 1, 0), -1);
  REQUIRE_EQ(errno, EAGAIN);
}

CHECK("exec/out-of-memory",
      "With no memory left, all that an executor accepted runs, and cancels work",
      .native_only = true) {
  if (sanitized) skip("a sanitizer needs address space of its own");
  const Executor executor(2);
  Task<> sleeper = executor.spawn([] { sleep_for(1h); });
  limit_address_space(std::size_t{256} << 20);
  static std::atomic<int> ran{0};
  const auto nap = [](void*) -> std::intptr_t { return xtc_proc_sleep(1) == XTC_OK ? ++ran : 0; };
  int accepted = 0;
  int status = XTC_OK;
  while ((status = xtc_exec_async(executor.native(), nap, nullptr, nullptr)) == XTC_OK) ++accepted;
  REQUIRE_EQ(status, XTC_E_NOMEM);
  sleeper = {};
  executor.run();
  REQUIRE_EQ(ran.load(), accepted);
}

// While it lives, no allocation or mapping succeeds.
class NoMemory {
 public:
  NoMemory() {
    limit_address_space(0);
    for (std::size_t size = 4096; size >= 16; size -= 16) {
      while (void* block = std::malloc(size)) blocks_ = new (block) void*(blocks_);
    }
  }
  NoMemory(const NoMemory&) = delete;
  NoMemory& operator=(const NoMemory&) = delete;
  ~NoMemory() {
    while (blocks_ != nullptr) std::free(std::exchange(blocks_, *static_cast<void**>(blocks_)));
  }

 private:
  void* blocks_ = nullptr;
};

// Its clean-up waits, so that many are in mid-unwind at once.
void sleep_and_linger(int& started, int& ended) {
  ++started;
  const OnExit guard{[&] {
    const CancelHold hold;
    sleep_for(100us);
    ++ended;
  }};
  sleep_for(1h);
}

Stackless<> own_lingering_child(int& started, int& ended) {
  TaskGroup group;
  group.spawn([&] { sleep_and_linger(started, ended); });
  co_await co::wait(group);
}

CHECK("exec/cancels-without-memory",
      "With no memory left, any number of tasks can be in their clean-up at once",
      .native_only = true) {
  if (sanitized) skip("a sanitizer needs address space of its own");
  constexpr int each = 700;
  int started = 0, ended = 0;
  in_fiber([&] {
    TaskGroup all;
    for (int i = 0; i < each; ++i) {
      all.spawn(own_lingering_child(started, ended));
      all.spawn([&] { sleep_and_linger(started, ended); });
    }
    while (started < 2 * each) yield();
    const NoMemory no_memory;
    all.cancel();
    all.wait();
  });
  REQUIRE_EQ(ended, 2 * each);
}

Stackless<> own_child(Mutex& mutex, bool holds_it) {
  const auto lock =
      holds_it ? std::unique_lock(mutex, std::try_to_lock) : std::unique_lock<Mutex>();
  Task<> child = spawn([&] {
    const OnExit guard{[&] {
      const CancelHold hold;
      holds_it ? sleep_for(1ms) : (mutex.lock(), mutex.unlock());
    }};
    park();
  });
  co_await child;
}

Stackless<> nap_and_park(int& naps) {
  co_await co::sleep_for(100us);
  ++naps;
  co_await co::park();
}

CHECK("exec/stackless-without-memory",
      "With no memory left, stackless fibers fail or end in turn, and none buries another",
      .native_only = true) {
  if (sanitized) skip("a sanitizer needs address space of its own");
  Mutex mutex;
  int naps = 0;
  in_fiber([&] {
    const Task<> owners[] = {spawn(own_child(mutex, true)), spawn(own_child(mutex, false))};
    let_others_run();
    std::vector<Task<>> refused(3000);
    for (Task<>& task : refused) task = spawn(nap_and_park(naps));
    const NoMemory no_memory;
    refused.back().wait();
    REQUIRE_EQ(naps, 3000);
    for (const Task<>& owner : owners) owner.cancel();
    for (const Task<>& owner : owners) owner.wait();
    REQUIRE_EQ(error_of([&] { refused.back().get(); }), XTC_E_NOMEM);
    for (Task<>& task : refused) task.cancel(), error_of([&] { task.get(); });
  });
}

}  // namespace
}  // namespace xtc::guest
