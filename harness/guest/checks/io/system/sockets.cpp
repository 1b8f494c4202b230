#include "harness/guest/checks/io/system.hpp"
#include "harness/guest/verdict.hpp"

namespace xtc::guest::io {
namespace {

int new_socket(int type) {
  start_sockets();
  const auto fd = static_cast<int>(socket(AF_INET, type, 0));
  REQUIRE_GE(fd, 0);
  return fd;
}

}  // namespace

int tcp_socket() { return new_socket(SOCK_STREAM); }

Bound bound_socket(int type) {
  Bound bound{new_socket(type), {}};
  bound.name.sin_family = AF_INET;
  bound.name.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  socklen_t size = sizeof bound.name;
  REQUIRE_EQ(bind(bound.fd, bound.address(), size), 0);
  REQUIRE_EQ(getsockname(bound.fd, reinterpret_cast<sockaddr*>(&bound.name), &size), 0);
  return bound;
}

Bound tcp_listener() {
  const Bound listener = bound_socket();
  REQUIRE_EQ(listen(listener.fd, 16), 0);
  return listener;
}

Pair tcp_pair(const Bound& listener) {
  const int client = tcp_socket();
  REQUIRE_EQ(connect(client, listener.address(), sizeof listener.name), 0);
  const auto server = static_cast<int>(accept(listener.fd, nullptr, nullptr));
  REQUIRE_GE(server, 0);
  return {client, server};
}

Pair tcp_pair() {
  const Bound listener = tcp_listener();
  const Pair pair = tcp_pair(listener);
  plain_close(listener.fd);
  return pair;
}

Pair datagram_pair() {
  const Bound a = bound_socket(SOCK_DGRAM);
  const Bound b = bound_socket(SOCK_DGRAM);
  REQUIRE_EQ(connect(a.fd, b.address(), sizeof b.name), 0);
  REQUIRE_EQ(connect(b.fd, a.address(), sizeof a.name), 0);
  return {a.fd, b.fd};
}

void plain_send(int fd, std::string_view bytes) {
  REQUIRE_EQ(send(fd, bytes.data(), static_cast<int>(bytes.size()), 0), bytes.size());
}

void end_sending(int fd) {
  constexpr int sending_side = 1;  // SHUT_WR and SD_SEND.
  REQUIRE_EQ(shutdown(fd, sending_side), 0);
}

void abort_on_close(int fd) {
  const linger now{1, 0};
  REQUIRE_EQ(setsockopt(fd, SOL_SOCKET, SO_LINGER, reinterpret_cast<const char*>(&now), sizeof now),
             0);
}

}  // namespace xtc::guest::io
