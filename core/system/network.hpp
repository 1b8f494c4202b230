// The socket calls that read the same on every system. Results are as in system.hpp.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "xtc_io.h"

namespace xtc::core::network {

// A null host is 127.0.0.1, and one that is not numeric XTC_E_INVAL.
int parse(const char* host, uint16_t port, xtc_address_t& out);
int parse_path(const char* path, xtc_address_t& out);
// Blocks the thread. It gives at least one address, or fails as xtc_socket_connect describes.
int resolve(const char* host, uint16_t port, std::vector<xtc_address_t>& out);

bool is_internet(const xtc_address_t& address);
int host_of(const xtc_address_t& address, std::span<char> text);
uint16_t port_of(const xtc_address_t& address);

// These give a prepared socket. A TCP one sends without delay.
int listen_on(const xtc_address_t& address, const xtc_listen_opts_t& options, int& fd);
int bind_datagram(const xtc_address_t& address, int& fd);
// XTC_E_AGAIN, with `fd` set, while the connection is being made.
int start_dialing(const xtc_address_t& address, int& fd);

// Fails if `fd` is no socket.
int is_stream(int fd, bool& stream);
int local_address(int fd, xtc_address_t& out);
int peer_address(int fd, xtc_address_t& out);
int end_sending(int fd);

// Closes after a failure, keeping its errno.
void discard(int fd);

}  // namespace xtc::core::network
