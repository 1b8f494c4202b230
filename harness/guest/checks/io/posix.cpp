// Pipes, signals, forks and limits, which Windows does not have.
#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>
#include <atomic>
#include <csignal>
#include <vector>

#include "harness/guest/checks/io/fixture.hpp"

namespace xtc::guest::io {
namespace {

Pair new_pipe() {
  int ends[2];
  REQUIRE_EQ(pipe(ends), 0);
  return {ends[0], ends[1]};
}

bool is_blocking(int fd) { return (fcntl(fd, F_GETFL) & O_NONBLOCK) == 0; }

CHECK("io/pipe", "A pipe in either mode carries more than it holds, then ends",
      .per_poller = true) {
  in_fiber([] {
    for (const int mode : {0, O_NONBLOCK}) {
      Link pipe(Form::raw, new_pipe());
      for (const End* end : {&pipe.ours, &pipe.theirs}) fcntl(end->fd(), F_SETFL, mode);
      REQUIRE_ERRNO(pipe.theirs.try_read(), EBADF);
      const std::string bytes = pattern(500'000);
      Task<> reader = start([&] {
        REQUIRE(pipe.ours.receive_exactly(bytes.size()) == bytes);
        REQUIRE_EQ(pipe.ours.receive(), "");
      });
      pipe.theirs.send(bytes);
      settle();
      REQUIRE_OK(pipe.theirs.close());
      reader.get();
    }
  });
}

CHECK("io/closed-pipe", "A write to a pipe without a reader is EPIPE, and raises no signal",
      .per_poller = true) {
  std::signal(SIGPIPE, SIG_DFL);
  in_fiber([] {
    Link pipe(Form::raw, new_pipe());
    const std::string bytes = pattern(500'000);
    Task<> writer = start([&] { REQUIRE_ERRNO(pipe.theirs.try_write(bytes), EPIPE); });
    settle();
    REQUIRE_OK(pipe.ours.close());
    writer.get();
    REQUIRE_ERRNO(pipe.theirs.try_write("x"), EPIPE);
    uint32_t events = 0;
    REQUIRE_OK(xtc_proc_wait_fd(pipe.theirs.fd(), XTC_IO_WRITABLE, no_timeout, &events));
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, nullptr, &mask);
    REQUIRE_EQ(sigismember(&mask, SIGPIPE), 0);
  });
}

CHECK("io/device", "A device that cannot be polled is always ready", .per_poller = true) {
  in_fiber([] {
    const End null(open("/dev/null", O_RDWR), Form::raw);
    uint32_t events = 0;
    REQUIRE_OK(xtc_proc_wait_fd(null.fd(), XTC_IO_READABLE, no_timeout, &events));
    null.send(pattern(10'000));
    REQUIRE_EQ(null.receive(), "");
  });
}

CHECK("io/mode-kept", "Raw calls leave a descriptor in blocking mode", .per_poller = true) {
  in_fiber([] {
    const Bound bound = tcp_listener();
    const End listener(bound.fd, Form::raw);
    const End client(tcp_socket(), Form::raw);
    REQUIRE_OK(xtc_connect(client.fd(), bound.address(), sizeof bound.name, no_timeout));
    int accepted = -1;
    REQUIRE_OK(listener.accept(accepted));
    const End server(accepted, Form::raw);
    client.send("x");
    REQUIRE_EQ(server.receive(), "x");
    for (const End* end : {&listener, &client, &server}) REQUIRE(is_blocking(end->fd()));
    REQUIRE_EQ(fcntl(accepted, F_GETFD), FD_CLOEXEC);
  });
}

CHECK("io/plain-close-under-reader",
      "A reader whose number has gone to another file leaves it alone", .per_poller = true) {
  in_each_form([](Form form) {
    const Pair old = stream_pair();
    const End old_peer(old.b, Form::raw);
    Task<> stale = start([&] {
      char byte = 0;
      size_t done = 0;
      REQUIRE_ERRNO(xtc_read(old.a, &byte, 1, &done, no_timeout), EBADF);
    });
    settle();
    plain_close(old.a);
    const Link fresh(form);
    REQUIRE_EQ(fresh.ours.fd(), old.a);
    Task<> reader = start([&] { REQUIRE_EQ(fresh.ours.receive(), "new"); });
    fresh.theirs.send("new");
    reader.get();
    stale.get();
  });
}

std::atomic<int> signals_seen{0};

CHECK("io/signals", "Signals neither fail a wait nor cut it short", .per_poller = true) {
  struct sigaction action{};  // Without SA_RESTART.
  action.sa_handler = [](int) { ++signals_seen; };
  REQUIRE_EQ(sigaction(SIGALRM, &action, nullptr), 0);
  // Not from a thread: on i686, QEMU 7.2 gives the newest thread's TLS to one that takes a signal.
  const itimerval every_half_ms{{0, 500}, {0, 500}};
  REQUIRE_EQ(setitimer(ITIMER_REAL, &every_half_ms, nullptr), 0);
  const auto wait_through_signals = [](const End& end) {
    for (const int goal = signals_seen + 10; signals_seen < goal;) {
      const int64_t before = xtc_now_ns();
      REQUIRE_EQ(end.try_read(10 * millisecond), XTC_E_AGAIN);
      REQUIRE_GE(xtc_now_ns() - before, 10 * millisecond);
    }
  };
  in_each_form([&](Form form) {
    const Link link(form);
    Task<> reader = start([&] { REQUIRE_EQ(link.theirs.receive(), "x"); });
    wait_through_signals(link.ours);
    link.ours.send("x");
    reader.get();
  });
  stage("in thread code");
  wait_through_signals(Link(Form::raw).ours);
  const itimerval off{};
  REQUIRE_EQ(setitimer(ITIMER_REAL, &off, nullptr), 0);
}

void bounce(const Link& link) {
  Task<> reader = start([&] { REQUIRE_EQ(link.ours.receive(), "ball"); });
  link.theirs.send("ball");
  reader.get();
}

CHECK("io/fork", "A forked child makes a loop of its own, and the parent's goes on",
      .per_poller = true) {
  xtc_loop_t* loop = nullptr;
  REQUIRE_OK(xtc_loop_init(&loop));
  Link link(Form::owned);
  const auto bounce_in_parent = [&] {
    const auto body = [](void* ours) {
      bounce(*static_cast<Link*>(ours));
      return intptr_t{0};
    };
    REQUIRE_OK(xtc_async(loop, body, &link, nullptr));
    REQUIRE_OK(xtc_loop_run(loop));
  };
  bounce_in_parent();

  constexpr int child_finished = 42;
  const pid_t child = fork();
  REQUIRE_GE(child, 0);
  if (child == 0) {
    in_each_form([](Form form) { bounce(Link(form)); });
    _exit(child_finished);
  }
  int status = 0;
  REQUIRE_EQ(waitpid(child, &status, 0), child);
  REQUIRE(WIFEXITED(status) && WEXITSTATUS(status) == child_finished);
  bounce_in_parent();
  REQUIRE_OK(xtc_loop_fini(loop));
}

CHECK("io/out-of-descriptors", "Running out of descriptors is an error, and the client waits",
      .per_poller = true) {
  rlimit limit{};
  REQUIRE_EQ(getrlimit(RLIMIT_NOFILE, &limit), 0);
  limit.rlim_cur = 64;
  REQUIRE_EQ(setrlimit(RLIMIT_NOFILE, &limit), 0);
  in_each_form([](Form form) {
    const Bound bound = tcp_listener();
    const End listener(bound.fd, form);
    const End client(tcp_socket(), Form::raw);
    int accepted = -1;
    Task<> acceptor = start([&] { REQUIRE_ERRNO(listener.accept(accepted), EMFILE); });
    std::vector<int> hoard;
    for (int fd = dup(bound.fd); fd >= 0; fd = dup(bound.fd)) hoard.push_back(fd);
    REQUIRE_OK(xtc_connect(client.fd(), bound.address(), sizeof bound.name, no_timeout));
    acceptor.get();

    xtc_socket_t* socket = nullptr;
    xtc_loop_t* loop = nullptr;
    REQUIRE_ERRNO(xtc_socket_connect(nullptr, bound.port(), &socket, no_timeout), EMFILE);
    REQUIRE_EQ(xtc_loop_init(&loop), XTC_E_RESOURCE);
    require_idle();
    for (const int fd : hoard) plain_close(fd);
    REQUIRE_OK(listener.accept(accepted));
    plain_close(accepted);
  });
}

}  // namespace
}  // namespace xtc::guest::io
