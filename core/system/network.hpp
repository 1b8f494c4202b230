// The socket calls that read the same on every system. Results are as in system.hpp.
#pragma once

#include <cstdint>

namespace xtc::core::network {

// Both give a prepared TCP socket that sends without delay. A null address is 127.0.0.1, and one
// that is not numeric XTC_E_INVAL.
int listen_on(const char* address, uint16_t port, int& fd);
// XTC_E_AGAIN, with `fd` set, while the connection is being made.
int start_dialing(const char* address, uint16_t port, int& fd);

// Fails if `fd` is no socket.
int is_stream(int fd, bool& stream);
int local_port(int fd, uint16_t& port);
int end_sending(int fd);

// Closes after a failure, keeping its errno.
void discard(int fd);

}  // namespace xtc::core::network
