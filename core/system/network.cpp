#include "core/system/network.hpp"

#include <cerrno>

#include "core/system/system.hpp"
#include "xtc.h"

#ifdef _WIN32
#include <ws2tcpip.h>
#else
#include <arpa/inet.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#endif

namespace xtc::core::network {
namespace {

#ifdef _WIN32
constexpr int sending_side = SD_SEND;
// Windows lets a port be used again at once, and its SO_REUSEADDR would share a port that is in
// use.
constexpr bool needs_reuse_option = false;
#else
constexpr int sending_side = SHUT_WR;
constexpr bool needs_reuse_option = true;
#endif

union Address {
  socklen_t size() const { return any.sa_family == AF_INET ? sizeof v4 : sizeof v6; }

  sockaddr_in6 v6;
  sockaddr_in v4;
  sockaddr any;
};

int checked(int result) { return result == 0 ? XTC_OK : system::socket_failure(); }

int turn_on(int fd, int level, int name) {
  const int on = 1;
  return checked(setsockopt(fd, level, name, reinterpret_cast<const char*>(&on), sizeof on));
}

bool parse(const char* text, uint16_t port, Address& address) {
  if (text == nullptr) text = "127.0.0.1";
  if (inet_pton(AF_INET, text, &address.v4.sin_addr) == 1) {
    address.v4.sin_family = AF_INET;
    address.v4.sin_port = htons(port);
    return true;
  }
  address.v6.sin6_family = AF_INET6;
  address.v6.sin6_port = htons(port);
  return inet_pton(AF_INET6, text, &address.v6.sin6_addr) == 1;
}

// Opens a socket for the address and calls use(address). The socket is closed on a failure.
template <class Use>
int open_for(const char* text, uint16_t port, int& fd, Use use) {
  Address address{};
  if (!parse(text, port, address)) return XTC_E_INVAL;
  int status = system::open_stream_socket(address.any.sa_family, fd);
  if (status != XTC_OK) return status;
  status = system::prepare_socket(fd);
  if (status == XTC_OK) status = turn_on(fd, IPPROTO_TCP, TCP_NODELAY);
  if (status == XTC_OK) status = use(address);
  if (status == XTC_E_IO) discard(fd);
  return status;
}

}  // namespace

int listen_on(const char* address, uint16_t port, int& fd) {
  return open_for(address, port, fd, [&fd](const Address& local) {
    int status = needs_reuse_option ? turn_on(fd, SOL_SOCKET, SO_REUSEADDR) : XTC_OK;
    if (status == XTC_OK) status = checked(bind(fd, &local.any, local.size()));
    return status == XTC_OK ? checked(listen(fd, SOMAXCONN)) : status;
  });
}

int start_dialing(const char* address, uint16_t port, int& fd) {
  return open_for(address, port, fd, [&fd](const Address& remote) {
    return system::start_connect({fd, true}, &remote.any, remote.size());
  });
}

int is_stream(int fd, bool& stream) {
  int type = 0;
  socklen_t size = sizeof type;
  const int status =
      checked(getsockopt(fd, SOL_SOCKET, SO_TYPE, reinterpret_cast<char*>(&type), &size));
  stream = type == SOCK_STREAM;
  return status;
}

int local_port(int fd, uint16_t& port) {
  Address address{};
  socklen_t size = sizeof address;
  const int status = checked(getsockname(fd, &address.any, &size));
  if (status != XTC_OK) return status;
  if (address.any.sa_family != AF_INET && address.any.sa_family != AF_INET6) return XTC_E_INVAL;
  port = ntohs(address.any.sa_family == AF_INET ? address.v4.sin_port : address.v6.sin6_port);
  return XTC_OK;
}

int end_sending(int fd) { return checked(shutdown(fd, sending_side)); }

void discard(int fd) {
  const int error = errno;
  system::close_descriptor(fd);
  errno = error;
}

}  // namespace xtc::core::network
