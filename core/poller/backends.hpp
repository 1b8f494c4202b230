// The table of back ends, and the choice among them.
#pragma once

#include "core/poller/poller.hpp"
#include "xtc.h"

namespace xtc::core {

// Opens the back end with this name in any letter case, or the one that XTC_POLLER names, or else
// the best that works. An unknown name is XTC_E_INVAL, and a named one that is absent XTC_E_NOSYS.
int open_poller(const char* name, Poller::Listener& listener, std::unique_ptr<Poller>& out,
                const char*& chosen);

// The one that is quickest to open and close, for a single wait.
const char* lightest_poller();

// The body of a back end's OpenPoller, if it has an `int open()`.
template <class Concrete>
int open_as(Poller::Listener& listener, std::unique_ptr<Poller>& out) {
  auto poller = std::make_unique<Concrete>(listener);
  const int status = poller->open();
  if (status == XTC_OK) out = std::move(poller);
  return status;
}

}  // namespace xtc::core
