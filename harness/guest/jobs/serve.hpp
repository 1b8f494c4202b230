// The serve/* job: a server echoes small TCP requests from a client in another process. Its figure
// is the server's CPU time, since the client and the kernel set the pace.
#pragma once

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <vector>

#include "harness/guest/workload.hpp"

namespace xtc::guest::serve {

inline constexpr std::uint64_t requests = 100'000;
inline constexpr std::size_t request_size = 64;
using Buffer = std::array<char, 4096>;

// It keeps one request in flight on each connection.
[[noreturn]] inline void be_client(const sockaddr_in& server, std::size_t connections) {
  std::vector<int> sockets(connections);
  const int on = 1;
  for (int& fd : sockets) {
    fd = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    if (connect(fd, reinterpret_cast<const sockaddr*>(&server), sizeof server) != 0) _exit(1);
  }
  std::array<std::uint64_t, request_size / 8> bytes{};
  for (std::uint64_t i = 0; i < requests + connections; ++i) {
    const int fd = sockets[i % connections];
    if (i >= connections && (recv(fd, bytes.data(), request_size, MSG_WAITALL) != request_size ||
                             bytes[0] != i - connections))
      _exit(1);
    bytes[0] = i;
    if (i < requests && ::send(fd, bytes.data(), request_size, 0) != request_size) _exit(1);
  }
  _exit(0);
}

// echo_all(sockets) serves them until each has ended, and closes them. They are non-blocking.
template <std::size_t connections, void (*echo_all)(const std::vector<int>&)>
void time_server(Run& run) {
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  descriptors.rlim_cur = descriptors.rlim_max;
  setrlimit(RLIMIT_NOFILE, &descriptors);

  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  socklen_t size = sizeof address;
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  REQUIRE(listener >= 0);
  const int on = 1;
  REQUIRE_OK(setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on));
  REQUIRE_OK(bind(listener, reinterpret_cast<sockaddr*>(&address), size));
  REQUIRE_OK(getsockname(listener, reinterpret_cast<sockaddr*>(&address), &size));
  REQUIRE_OK(listen(listener, connections));
  const pid_t client = fork();
  REQUIRE(client >= 0);
  if (client == 0) be_client(address, connections);

  std::vector<int> sockets(connections);
  for (int& fd : sockets) REQUIRE((fd = accept4(listener, nullptr, nullptr, SOCK_NONBLOCK)) >= 0);
  close(listener);
  run.start();
  echo_all(sockets);
  run.stop(requests);
  run.count_cpu_time_only();
  int status = -1;
  waitpid(client, &status, 0);
  REQUIRE_EQ(status, 0);
}

template <void (*echo_all)(const std::vector<int>&)>
bool add_all(const char* substrate, bool per_poller = false) noexcept {
  return add_workloads(
      {whole_run(time_server<100, echo_all>, "serve/100", substrate, "request", per_poller),
       whole_run(time_server<1000, echo_all>, "serve/1000", substrate, "request", per_poller)});
}

}  // namespace xtc::guest::serve
