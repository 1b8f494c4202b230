#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <string_view>

#include "harness/host/system/descriptor.hpp"

namespace xtc::host {

// A Unix stream socket after bind or connect, whichever is given. Not open if that fails.
template <class Attach>
Descriptor local_socket(std::string_view path, Attach attach) {
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  Descriptor made(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const bool done = made.is_open() && path.size() < sizeof address.sun_path &&
                    attach(made.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0;
  return done ? std::move(made) : Descriptor();
}

}  // namespace xtc::host
