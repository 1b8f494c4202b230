// Winsock has no flag against blocking and cannot tell a socket's mode, so a socket is made
// non-blocking and stays so. A number that is no socket may be a C runtime descriptor of a file.
#include "core/poller/windows.hpp"

#include <io.h>

#include <algorithm>
#include <array>
#include <climits>

#include "core/poller/poller.hpp"
#include "core/system/system.hpp"
#include "xtc.h"

namespace xtc::core::system {
namespace {

SOCKET native(int fd) { return static_cast<SOCKET>(fd); }

int limited(size_t size) { return static_cast<int>(std::min<size_t>(size, INT_MAX)); }

int failure() { return WSAGetLastError() == WSAEWOULDBLOCK ? XTC_E_AGAIN : winsock_failure(); }

bool make_ready(Descriptor socket) {
  return socket.prepared || prepare_socket(socket.fd) == XTC_OK;
}

template <class OnSocket, class OnFile>
int transfer(Descriptor descriptor, size_t& count, OnSocket on_socket, OnFile on_file) {
  const bool is_socket = make_ready(descriptor);
  if (!is_socket && !is_disk_file(descriptor.fd)) return winsock_failure(WSAENOTSOCK);
  const int result = is_socket ? on_socket() : on_file();
  count = static_cast<size_t>(std::max(result, 0));
  if (result >= 0) return XTC_OK;
  return is_socket ? failure() : XTC_E_IO;
}

bool get_option(int fd, int name, int& value) {
  int size = sizeof value;
  return getsockopt(native(fd), SOL_SOCKET, name, reinterpret_cast<char*>(&value), &size) == 0;
}

}  // namespace

int read_some(Descriptor from, std::span<std::byte> into, size_t& count) {
  char* data = reinterpret_cast<char*>(into.data());
  const int size = limited(into.size());
  return transfer(
      from, count, [&] { return recv(native(from.fd), data, size, 0); },
      [&] { return _read(from.fd, data, size); });
}

int write_some(Descriptor to, std::span<const std::byte> bytes, size_t& count) {
  const char* data = reinterpret_cast<const char*>(bytes.data());
  const int size = limited(std::min(bytes.size(), largest_send));
  return transfer(
      to, count, [&] { return send(native(to.fd), data, size, 0); },
      [&] { return _write(to.fd, data, size); });
}

int send_message(int fd, std::span<const xtc_bytes_t> parts, const xtc_address_t* to,
                 size_t& count) {
  std::array<WSABUF, most_parts> vector{};
  for (size_t i = 0; i < parts.size(); ++i) {
    vector[i] = {static_cast<ULONG>(limited(parts[i].size)),
                 static_cast<char*>(const_cast<void*>(parts[i].data))};
  }
  const auto* address = to != nullptr ? reinterpret_cast<const sockaddr*>(to->storage) : nullptr;
  DWORD sent = 0;
  const int failed = WSASendTo(native(fd), vector.data(), std::max(limited(parts.size()), 1), &sent,
                               0, address, to != nullptr ? limited(to->size) : 0, nullptr, nullptr);
  count = failed != 0 ? 0 : sent;
  return failed != 0 ? failure() : XTC_OK;
}

int receive_message(int fd, std::span<std::byte> into, xtc_address_t& from, size_t& count) {
  int result = 0;
  int size = 0;
  // A reset only says that an earlier datagram found nobody, which other systems keep quiet about.
  do {
    from = {};
    size = sizeof from.storage;
    result = recvfrom(native(fd), reinterpret_cast<char*>(into.data()), limited(into.size()), 0,
                      reinterpret_cast<sockaddr*>(from.storage), &size);
  } while (result < 0 && WSAGetLastError() == WSAECONNRESET);
  from.size = static_cast<size_t>(size);
  const bool is_cut = result < 0 && WSAGetLastError() == WSAEMSGSIZE;
  count = is_cut ? into.size() : static_cast<size_t>(std::max(result, 0));
  return result < 0 ? failure() : XTC_OK;
}

int peek(int fd, std::span<std::byte> into, size_t& count) {
  const int size = limited(into.size());
  int result = recv(native(fd), reinterpret_cast<char*>(into.data()), size, MSG_PEEK);
  if (result < 0 && WSAGetLastError() == WSAEMSGSIZE) result = size;
  count = static_cast<size_t>(std::max(result, 0));
  return result < 0 ? failure() : XTC_OK;
}

int accept_one(Descriptor listener, int& client) {
  if (!make_ready(listener)) return XTC_E_IO;
  SOCKET accepted = INVALID_SOCKET;
  do {
    accepted = accept(native(listener.fd), nullptr, nullptr);
  } while (accepted == INVALID_SOCKET && WSAGetLastError() == WSAECONNRESET);
  if (accepted == INVALID_SOCKET) return failure();
  SetHandleInformation(reinterpret_cast<HANDLE>(accepted), HANDLE_FLAG_INHERIT, 0);
  u_long non_blocking = listener.prepared ? 1 : 0;
  ioctlsocket(accepted, FIONBIO, &non_blocking);
  client = static_cast<int>(accepted);
  return XTC_OK;
}

int start_connect(Descriptor socket, const sockaddr* address, size_t size) {
  if (!make_ready(socket)) return XTC_E_IO;
  if (connect(native(socket.fd), address, limited(size)) == 0) return XTC_OK;
  return WSAGetLastError() == WSAEALREADY ? XTC_E_AGAIN : failure();
}

int finish_connect(int fd) {
  const int status = block_until_ready(fd, io_writable, 0);
  if (status != XTC_OK) return status;
  int error = 0;
  if (!get_option(fd, SO_ERROR, error)) return winsock_failure();
  return error != 0 ? winsock_failure(error) : XTC_OK;
}

int close_descriptor(int fd) {
  if (closesocket(native(fd)) == 0) return XTC_OK;
  const int error = WSAGetLastError();
  if (!is_disk_file(fd)) return winsock_failure(error == WSANOTINITIALISED ? WSAENOTSOCK : error);
  return _close(fd) == 0 ? XTC_OK : XTC_E_IO;
}

// select, because WSAPoll misses a failed connect on older systems.
int block_until_ready(int fd, uint32_t interest, int64_t timeout_ns) {
  fd_set wanted{1, {native(fd)}};
  fd_set failed = wanted;
  const int64_t us = std::min<int64_t>(timeout_ns / 1000 + (timeout_ns > 0 ? 1 : 0), INT32_MAX);
  timeval time{static_cast<long>(us / 1'000'000), static_cast<long>(us % 1'000'000)};
  timeval* limit = timeout_ns < 0 ? nullptr : &time;
  const int ready = interest == io_readable ? select(0, &wanted, nullptr, nullptr, limit)
                                            : select(0, nullptr, &wanted, &failed, limit);
  if (ready < 0) {
    const int error = WSAGetLastError();
    return is_disk_file(fd) ? XTC_OK : winsock_failure(error);
  }
  return ready > 0 ? XTC_OK : XTC_E_AGAIN;
}

bool is_open(int fd) {
  int type = 0;
  return get_option(fd, SO_TYPE, type) || is_disk_file(fd);
}

bool is_ambiguous(int fd) {
  int type = 0;
  return file_handle(fd) != nullptr && get_option(fd, SO_TYPE, type);
}

bool is_watchable(int /*fd*/) { return true; }

uint64_t identity(int /*fd*/) { return 0; }

int prepare_socket(int fd) {
  u_long on = 1;
  return start_winsock() && ioctlsocket(native(fd), FIONBIO, &on) == 0 ? XTC_OK : winsock_failure();
}

int open_socket(int family, int type, int& fd) {
  if (!start_winsock()) return winsock_failure(WSAENETDOWN);
  const SOCKET socket =
      WSASocketW(family, type, 0, nullptr, 0, WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
  if (socket == INVALID_SOCKET) {
    const bool is_missing = family == AF_UNIX && WSAGetLastError() == WSAEAFNOSUPPORT;
    return is_missing ? XTC_E_NOSYS : winsock_failure();
  }
  fd = static_cast<int>(socket);
  return XTC_OK;
}

int socket_failure() { return winsock_failure(); }

}  // namespace xtc::core::system
