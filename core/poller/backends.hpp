// The table of back ends, and the choice among them.
#pragma once

#include <span>

#include "core/poller/poller.hpp"
#include "xtc.h"

namespace xtc::core {

struct Backend {
  const char* name;
  OpenPoller* open;  // Null if it is not built for this system.
};

// Every back end that has a name, best first.
std::span<const Backend> backends();

// Lets a test run a back end that this system lacks over a double of its system calls. It is then
// opened by name only. Call it before any loop exists.
void lend_backend(const Backend& backend);

// Opens the back end with this name in any letter case, or the one that XTC_POLLER names, or else
// the best that works. An unknown name is XTC_E_INVAL, and a named one that is absent XTC_E_NOSYS.
int open_poller(const char* name, Poller::Listener& listener, std::unique_ptr<Poller>& out,
                const char*& chosen);

OpenPoller open_io_uring, open_epoll, open_kqueue, open_iocp, open_poll;

// The body of those functions, for a back end with an `int open()`.
template <class Concrete>
int open_as(Poller::Listener& listener, std::unique_ptr<Poller>& out) {
  auto poller = std::make_unique<Concrete>(listener);
  const int status = poller->open();
  if (status == XTC_OK) out = std::move(poller);
  return status;
}

}  // namespace xtc::core
