#include "core/system/network.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>
#include <new>
#include <string_view>

#include "core/system/system.hpp"
#include "xtc.h"

#ifdef _WIN32
#include <ws2tcpip.h>
// winsock2.h has to come first.
#include <afunix.h>

#include "core/poller/windows.hpp"
#else
#include <arpa/inet.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/un.h>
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
  explicit Address(const xtc_address_t& address = {}) {
    std::memcpy(bytes, address.storage, sizeof bytes);
  }
  xtc_address_t with_size(size_t size) const {
    xtc_address_t address{{}, size};
    std::memcpy(address.storage, bytes, sizeof bytes);
    return address;
  }

  char bytes[sizeof(xtc_address_t::storage)];
  sockaddr_in6 v6;
  sockaddr_in v4;
  sockaddr_un local;
  sockaddr any;
};

int checked(int result) { return result == 0 ? XTC_OK : system::socket_failure(); }

int turn_on(int fd, int level, int name) {
  const int on = 1;
  return checked(setsockopt(fd, level, name, reinterpret_cast<const char*>(&on), sizeof on));
}

int share_port([[maybe_unused]] int fd) {
#if defined(SO_REUSEPORT_LB)
  return turn_on(fd, SOL_SOCKET,
                 SO_REUSEPORT_LB);  // FreeBSD's other option feeds only one listener
#elif defined(SO_REUSEPORT)
  return turn_on(fd, SOL_SOCKET, SO_REUSEPORT);
#else
  return XTC_E_NOSYS;
#endif
}

// Opens a socket for the address and calls use(sockaddr, size). It is closed unless that goes well.
template <class Use>
int open_for(const xtc_address_t& address, int type, int& fd, Use use) {
  const Address name(address);
  int status = system::open_socket(name.any.sa_family, type, fd);
  if (status != XTC_OK) return status;
  status = system::prepare_socket(fd);
  if (status == XTC_OK && type == SOCK_STREAM && is_internet(address))
    status = turn_on(fd, IPPROTO_TCP, TCP_NODELAY);
  if (status == XTC_OK) status = use(&name.any, static_cast<socklen_t>(address.size));
  if (status != XTC_OK && status != XTC_E_AGAIN) discard(fd);
  return status;
}

template <class Ask>
int address_from(Ask ask, int fd, xtc_address_t& out) {
  Address address;
  socklen_t size = sizeof address;
  const int status = checked(ask(fd, &address.any, &size));
  out = address.with_size(size);
  return status;
}

int lookup_failure(int code) {
  if (code == EAI_MEMORY) return XTC_E_NOMEM;
#ifdef EAI_SYSTEM
  if (code == EAI_SYSTEM) return XTC_E_IO;
#endif
  errno = code == EAI_NONAME ? ENOENT : code == EAI_AGAIN ? EAGAIN : EIO;
#ifdef EAI_NODATA
  if (code == EAI_NODATA) errno = ENOENT;
#endif
  return XTC_E_NOHOST;
}

}  // namespace

int parse(const char* host, uint16_t port, xtc_address_t& out) {
  if (host == nullptr) host = "127.0.0.1";
  if (Address address; inet_pton(AF_INET, host, &address.v4.sin_addr) == 1) {
    address.v4.sin_family = AF_INET;
    address.v4.sin_port = htons(port);
    out = address.with_size(sizeof address.v4);
    return XTC_OK;
  }
  Address address;
  address.v6.sin6_family = AF_INET6;
  address.v6.sin6_port = htons(port);
  if (inet_pton(AF_INET6, host, &address.v6.sin6_addr) != 1) return XTC_E_INVAL;
  out = address.with_size(sizeof address.v6);
  return XTC_OK;
}

int parse_path(const char* path, xtc_address_t& out) {
  if (path == nullptr || *path == '\0') return XTC_E_INVAL;
  Address address;
  const std::string_view text(path);
  if (text.size() >= sizeof address.local.sun_path) return system::failure_with(ENAMETOOLONG);
  address.local.sun_family = AF_UNIX;
  text.copy(address.local.sun_path, text.size());
  out = address.with_size(sizeof address.local);
  return XTC_OK;
}

int resolve(const char* host, uint16_t port, std::vector<xtc_address_t>& out) try {
#ifdef _WIN32
  if (!start_winsock()) return winsock_failure(WSAENETDOWN);
#endif
  addrinfo wanted{};
  wanted.ai_socktype = SOCK_STREAM;
  addrinfo* first = nullptr;
  if (const int code = getaddrinfo(host, nullptr, &wanted, &first); code != 0)
    return lookup_failure(code);
  const auto free_list = [](addrinfo* list) { freeaddrinfo(list); };
  const std::unique_ptr<addrinfo, decltype(free_list)> list(first, free_list);
  for (const addrinfo* found = first; found != nullptr; found = found->ai_next) {
    if (found->ai_family != AF_INET && found->ai_family != AF_INET6) continue;
    Address address;
    std::memcpy(address.bytes, found->ai_addr, found->ai_addrlen);
    (found->ai_family == AF_INET ? address.v4.sin_port : address.v6.sin6_port) = htons(port);
    out.push_back(address.with_size(found->ai_addrlen));
  }
  return out.empty() ? lookup_failure(EAI_NONAME) : XTC_OK;
} catch (const std::bad_alloc&) {
  out.clear();
  return XTC_E_NOMEM;
}

bool is_internet(const xtc_address_t& address) {
  const int family = Address(address).any.sa_family;
  return family == AF_INET || family == AF_INET6;
}

int host_of(const xtc_address_t& address, std::span<char> text) {
  const Address name(address);
  char host[XTC_ADDRESS_TEXT_SIZE] = "";
  switch (name.any.sa_family) {
    case AF_INET: inet_ntop(AF_INET, &name.v4.sin_addr, host, sizeof host); break;
    case AF_INET6: inet_ntop(AF_INET6, &name.v6.sin6_addr, host, sizeof host); break;
    case AF_UNIX: std::memcpy(host, name.local.sun_path, sizeof name.local.sun_path); break;
    default: break;
  }
  const size_t size = std::strlen(host) + 1;
  if (size > text.size()) return XTC_E_RANGE;
  std::copy_n(host, size, text.begin());
  return XTC_OK;
}

uint16_t port_of(const xtc_address_t& address) {
  if (!is_internet(address)) return 0;
  const Address name(address);
  return ntohs(name.any.sa_family == AF_INET ? name.v4.sin_port : name.v6.sin6_port);
}

int listen_on(const xtc_address_t& address, const xtc_listen_opts_t& options, int& fd) {
  const bool has_port = is_internet(address);
  if (options.backlog < 0 || (options.reuse_port != 0 && !has_port)) return XTC_E_INVAL;
  return open_for(address, SOCK_STREAM, fd, [&](const sockaddr* local, socklen_t size) {
    int status = needs_reuse_option && has_port ? turn_on(fd, SOL_SOCKET, SO_REUSEADDR) : XTC_OK;
    if (status == XTC_OK && options.reuse_port != 0) status = share_port(fd);
    if (status == XTC_OK) status = checked(bind(fd, local, size));
    if (status != XTC_OK) return status;
    return checked(listen(fd, options.backlog != 0 ? options.backlog : SOMAXCONN));
  });
}

int bind_datagram(const xtc_address_t& address, int& fd) {
  return open_for(address, SOCK_DGRAM, fd, [&fd](const sockaddr* local, socklen_t size) {
    return checked(bind(fd, local, size));
  });
}

int start_dialing(const xtc_address_t& address, int& fd) {
  return open_for(address, SOCK_STREAM, fd, [&fd](const sockaddr* remote, socklen_t size) {
    return system::start_connect({fd, true}, remote, size);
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

int local_address(int fd, xtc_address_t& out) { return address_from(getsockname, fd, out); }

int peer_address(int fd, xtc_address_t& out) { return address_from(getpeername, fd, out); }

int end_sending(int fd) { return checked(shutdown(fd, sending_side)); }

void discard(int fd) {
  const int error = errno;
  system::close_descriptor(fd);
  errno = error;
}

}  // namespace xtc::core::network
