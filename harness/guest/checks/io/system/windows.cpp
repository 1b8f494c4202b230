#include "harness/guest/checks/io/system.hpp"
// winsock2.h has to come first.
#include <fcntl.h>
#include <io.h>

#include <cstdio>

#include "harness/guest/checks/support/durations.hpp"
#include "harness/guest/verdict.hpp"

namespace xtc::guest::io {
namespace {

void set_option(int fd, int level, int option, int value) {
  REQUIRE_EQ(setsockopt(fd, level, option, reinterpret_cast<const char*>(&value), sizeof value), 0);
}

}  // namespace

const int64_t time_to_fill = 50 * millisecond;

void start_sockets() {
  WSADATA data;
  REQUIRE_EQ(WSAStartup(MAKEWORD(2, 2), &data), 0);
}

// Under Wine each socket call is a round trip to its server, so one listener serves every pair.
// Buffers of a fixed size do not grow to many megabytes, which would take seconds to fill.
Pair stream_pair() {
  static const Bound listener = tcp_listener();
  const Pair pair = tcp_pair(listener);
  constexpr int buffer_size = 128 * 1024;
  for (const int fd : {pair.a, pair.b}) {
    set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(fd, SOL_SOCKET, SO_SNDBUF, buffer_size);
    set_option(fd, SOL_SOCKET, SO_RCVBUF, buffer_size);
  }
  return pair;
}

void plain_close(int fd) { REQUIRE_EQ(closesocket(fd), 0); }

int duplicate(int fd) {
  WSAPROTOCOL_INFOW info;
  REQUIRE_EQ(WSADuplicateSocketW(fd, GetCurrentProcessId(), &info), 0);
  const SOCKET copy = WSASocketW(FROM_PROTOCOL_INFO, FROM_PROTOCOL_INFO, FROM_PROTOCOL_INFO, &info,
                                 0, WSA_FLAG_OVERLAPPED);
  REQUIRE(copy != INVALID_SOCKET);
  return static_cast<int>(copy);
}

int temporary_file() {
  char folder[MAX_PATH + 1];
  char path[MAX_PATH + 1];
  REQUIRE(GetTempPathA(sizeof folder, folder) != 0);
  REQUIRE(GetTempFileNameA(folder, "xtc", 0, path) != 0);
  const int fd = _open(path, _O_RDWR | _O_BINARY | _O_TEMPORARY);
  REQUIRE_GE(fd, 0);
  return fd;
}

void rewind_file(int fd) { REQUIRE_EQ(_lseek(fd, 0, SEEK_SET), 0); }

void allow_descriptors(int /*count*/) {}

}  // namespace xtc::guest::io
