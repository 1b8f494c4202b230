// The system's own calls, for setting a scene without the library. They fail the check on an error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#ifdef _WIN32
#include <ws2tcpip.h>
#else
#include <netinet/in.h>
#include <sys/socket.h>
#endif

namespace xtc::guest::io {

struct Pair {
  int a;
  int b;
};

// All sockets come in blocking mode, and none leaves this machine.
Pair stream_pair();  // The cheapest kind that the system has.
Pair tcp_pair();
Pair datagram_pair();
int tcp_socket();

// A socket that has a loopback port of its own.
struct Bound {
  const sockaddr* address() const { return reinterpret_cast<const sockaddr*>(&name); }
  uint16_t port() const { return ntohs(name.sin_port); }

  int fd;
  sockaddr_in name;
};
Bound bound_socket(int type = SOCK_STREAM);
Bound tcp_listener();
Pair tcp_pair(const Bound& listener);

void plain_send(int fd, std::string_view bytes);
void end_sending(int fd);
// Makes the coming close send a reset.
void abort_on_close(int fd);

// More than a stream_pair holds.
inline constexpr size_t beyond_buffers = size_t{2} << 20;

// One version for each system.

// For how long a stream_pair may go on making room after it has first refused a write.
extern const int64_t time_to_fill;

void start_sockets();
void plain_close(int fd);
int duplicate(int fd);
int temporary_file();
void rewind_file(int fd);
void allow_descriptors(int count);

}  // namespace xtc::guest::io
