#include "harness/guest/checks/io/system.hpp"
// winsock2.h has to come first.
#include <fcntl.h>
#include <io.h>

#include <cstdio>

#include "harness/guest/verdict.hpp"

namespace xtc::guest::io {

void start_sockets() {
  WSADATA data;
  REQUIRE_EQ(WSAStartup(MAKEWORD(2, 2), &data), 0);
}

Pair stream_pair() {
  const Pair pair = tcp_pair();
  const char on = 1;
  for (const int fd : {pair.a, pair.b}) setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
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

int64_t cpu_ns() {
  FILETIME unused;
  FILETIME kernel;
  FILETIME user;
  REQUIRE(GetProcessTimes(GetCurrentProcess(), &unused, &unused, &kernel, &user) != 0);
  const auto ticks = [](FILETIME time) {
    return int64_t{time.dwHighDateTime} << 32 | time.dwLowDateTime;
  };
  return (ticks(kernel) + ticks(user)) * 100;
}

}  // namespace xtc::guest::io
