// The system calls of I/O, the same on every system. None blocks unless it says so. Each returns
// XTC_OK, XTC_E_AGAIN if it would have blocked, or XTC_E_IO with errno.
#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <span>

#include "xtc_io.h"

struct sockaddr;

namespace xtc::core::system {

struct Descriptor {
  int fd = -1;
  bool prepared = false;  // A socket that prepare_socket has seen. Otherwise it may be anything.
};

// From start_connect: the listener's queue is full, and nothing will say when it has room.
inline constexpr int try_later = 1;

#ifdef _WIN32
// Winsock takes a send of any size if it has any room, which would defeat back-pressure.
inline constexpr size_t largest_send = size_t{256} * 1024;
#else
// macOS refuses a larger transfer, and Linux would cut it short.
inline constexpr size_t largest_send = size_t{1} << 30;
#endif

inline int failure_with(int error) {
  errno = error;
  return XTC_E_IO;
}

int read_some(Descriptor from, std::span<std::byte> into, size_t& count);
int write_some(Descriptor to, std::span<const std::byte> bytes, size_t& count);

// These three are for prepared sockets.
inline constexpr size_t most_parts = 64;
int send_message(int fd, std::span<const xtc_bytes_t> parts, const xtc_address_t* to,
                 size_t& count);
// EMSGSIZE, with the results set, if the datagram did not fit.
int receive_message(int fd, std::span<std::byte> into, xtc_address_t& from, size_t& count);
int peek(int fd, std::span<std::byte> into, size_t& count);

// The client is prepared if the listener is.
int accept_one(Descriptor listener, int& client);
int start_connect(Descriptor socket, const sockaddr* address, size_t size);
// How a connect that returned XTC_E_AGAIN stands.
int finish_connect(int fd);
int close_descriptor(int fd);

// Blocks the thread until `fd` is ready. May return XTC_E_AGAIN early, as on a signal.
int block_until_ready(int fd, uint32_t interest, int64_t timeout_ns);

bool is_open(int fd);
// Windows numbers its files and its sockets apart, so one number can mean one of each.
bool is_ambiguous(int fd);
// False if the pollers would miss its events.
bool is_watchable(int fd);
// Tells a file from the next one to have its number. 0 where the system cannot say.
uint64_t identity(int fd);

// Makes a socket non-blocking, and unable to raise SIGPIPE.
int prepare_socket(int fd);
// It closes on exec.
int open_socket(int family, int type, int& fd);
// XTC_E_IO, with errno set for the socket call that has just failed.
int socket_failure();

}  // namespace xtc::core::system
