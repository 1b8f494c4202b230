// What only Linux does.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>
#include <cstddef>
#include <cstdlib>
#include <deque>
#include <fstream>
#include <string>

#include "harness/guest/checks/io/fixture.hpp"

namespace xtc::guest::io {
namespace {

CHECK("io/full-backlog", "A connect to a local listener whose queue is full waits for room",
      .per_poller = true) {
  in_fiber([] {
    // Binding with no name gives a fresh abstract one.
    const End listener(socket(AF_UNIX, SOCK_STREAM, 0), Form::raw);
    sockaddr_un name{};
    name.sun_family = AF_UNIX;
    auto* address = reinterpret_cast<sockaddr*>(&name);
    socklen_t size = sizeof name;
    REQUIRE_EQ(bind(listener.fd(), address, sizeof name.sun_family), 0);
    REQUIRE_EQ(getsockname(listener.fd(), address, &size), 0);
    REQUIRE_EQ(listen(listener.fd(), 1), 0);

    std::deque<End> clients;
    int status = XTC_OK;
    while (status == XTC_OK) {
      REQUIRE_LT(clients.size(), 100);
      const End& client = clients.emplace_back(socket(AF_UNIX, SOCK_STREAM, 0), Form::raw);
      status = xtc_connect(client.fd(), address, size, 3 * millisecond);
    }
    REQUIRE_EQ(status, XTC_E_AGAIN);
    const End late(socket(AF_UNIX, SOCK_STREAM, 0), Form::raw);
    Task<> waiter = start([&] { REQUIRE_OK(xtc_connect(late.fd(), address, size, no_timeout)); });
    settle();
    REQUIRE(!waiter.done());
    int accepted = -1;
    REQUIRE_OK(listener.accept(accepted));
    plain_close(accepted);
    waiter.get();
  });
}

// The kernel lists what an epoll descriptor watches, in lines that begin "tfd: NUMBER".
bool is_in_epoll(int fd) {
  for (int candidate = 0; candidate < 64; ++candidate) {
    std::ifstream info("/proc/self/fdinfo/" + std::to_string(candidate));
    for (std::string word; info >> word;) {
      if (word == "tfd:" && info >> word && word == std::to_string(fd)) return true;
    }
  }
  return false;
}

// What is left there can never be removed, and keeps the loop spinning once it is ready.
CHECK("io/close-leaves-epoll", "A close takes a socket out of epoll, though a duplicate lives on") {
  const Loop loop("epoll");
  for (const bool on_its_loop : {true, false}) {
    Link link(Form::owned);
    const int number = link.ours.fd();
    const End survivor(duplicate(number), Form::raw);
    Task<> reader = loop.spawn([&] { REQUIRE_ERRNO(link.ours.try_read(), EBADF); });
    loop.spawn(settle).get();
    if (!is_in_epoll(number)) skip("this system does not show what epoll watches");
    const auto close = [&] { REQUIRE_OK(link.ours.close()); };
    on_its_loop ? loop.spawn(close).get() : close();
    reader.get();
    REQUIRE(!is_in_epoll(number));
  }
}

// Makes one system call fail in this process, as a container's default profile does.
void forbid(uint32_t call) {
  sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  const sock_fprog program{std::size(rules), rules};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0) {
    skip("this system does not let a process filter its own calls");
  }
}

CHECK("io/fallback",
      "Where a sandbox refuses io_uring, the default works, and naming it is an error",
      .native_only = true) {
  forbid(SYS_io_uring_setup);
  unsetenv("XTC_POLLER");
  xtc_loop_t* loop = nullptr;
  REQUIRE_EQ(xtc_loop_init_with(&loop, "io_uring"), XTC_E_NOSYS);
  REQUIRE_OK(xtc_loop_init(&loop));
  REQUIRE_EQ(xtc_loop_poller(loop), "epoll");
  REQUIRE_OK(xtc_loop_fini(loop));
  setenv("XTC_POLLER", "io_uring", 1);
  REQUIRE_EQ(xtc_loop_init(&loop), XTC_E_NOSYS);
  REQUIRE_EQ(xtc_io_backend_name(), "none");
}

}  // namespace
}  // namespace xtc::guest::io
