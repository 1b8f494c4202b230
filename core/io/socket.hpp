// An owned socket is a descriptor that nobody else closes, so it stays registered with the pollers.
// Its handle is its number and its incarnation; there is no object. Any loop or thread may use it.
#pragma once

#include <xtc_io.h>

#include <cstdint>

#include "core/reactor/descriptors.hpp"

namespace xtc::core {

// A descriptor as it is now.
struct OpenFile {
  int fd = -1;
  std::uint32_t incarnation = 0;
  DescriptorState* state = nullptr;
};

int find_descriptor(int fd, OpenFile& out);
// False if the handle is stale.
bool find_socket(const xtc_socket_t* handle, OpenFile& out);

// Takes over a prepared socket, unless it fails.
int adopt_socket(int fd, bool is_stream, xtc_socket_t*& out);

// Ends every wait on the file with EBADF, on every loop, and closes it or gives it back. False if
// another thread was first.
enum class Disposal { close, release };
bool give_up(const OpenFile& file, Disposal disposal, int& status);

// Gives use(fd), during which the socket cannot be closed, or XTC_E_INVAL.
template <class Use>
int with_socket(const xtc_socket_t* handle, Use use) {
  OpenFile file;
  if (!find_socket(handle, file)) return XTC_E_INVAL;
  const DescriptorPin pin(*file.state, file.incarnation);
  return pin ? use(file.fd) : XTC_E_INVAL;
}

}  // namespace xtc::core
