// The system calls of I/O, the same on every system. None blocks unless it says so. Each returns
// XTC_OK, XTC_E_AGAIN if it would have blocked, or XTC_E_IO with errno.
#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <span>

#include "xtc.h"

struct sockaddr;

namespace xtc::core::system {

struct Descriptor {
  int fd = -1;
  bool prepared = false;  // A socket that prepare_socket has seen. Otherwise it may be anything.
};

// From start_connect: the listener's queue is full, and nothing will say when it has room.
inline constexpr int try_later = 1;

inline int failure_with(int error) {
  errno = error;
  return XTC_E_IO;
}

int read_some(Descriptor from, std::span<std::byte> into, size_t& count);
int write_some(Descriptor to, std::span<const std::byte> bytes, size_t& count);
// The client is prepared if the listener is.
int accept_one(Descriptor listener, int& client);
int start_connect(Descriptor socket, const sockaddr* address, size_t size);
// How a connect that returned XTC_E_AGAIN stands.
int finish_connect(int fd);
int close_descriptor(int fd);

// Blocks the thread until `fd` is ready. May return XTC_E_AGAIN early, as on a signal.
int block_until_ready(int fd, uint32_t interest, int64_t timeout_ns);

bool is_open(int fd);
// Tells a file from the next one to have its number. 0 where the system cannot say.
uint64_t identity(int fd);

// Makes a socket non-blocking, and unable to raise SIGPIPE.
int prepare_socket(int fd);
// It closes on exec.
int open_stream_socket(int family, int& fd);
// XTC_E_IO, with errno set for the socket call that has just failed.
int socket_failure();

}  // namespace xtc::core::system
