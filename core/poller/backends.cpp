#include "core/poller/backends.hpp"

#include <strings.h>

#include <cstdlib>
#include <cstring>

#include "xtc.h"

namespace xtc::core {
namespace {

// The build defines each of these as the back end's function, or as nullptr.
constexpr Backend backend_table[] = {
    {"io_uring", XTC_OPEN_io_uring}, {"epoll", XTC_OPEN_epoll}, {"kqueue", XTC_OPEN_kqueue},
    {"iocp", XTC_OPEN_iocp},         {"poll", XTC_OPEN_poll},
};

Backend lent{"", nullptr};

int open_named(const char* name, Poller::Listener& listener, std::unique_ptr<Poller>& out,
               const char*& chosen) {
  for (const Backend& backend : backend_table) {
    if (strcasecmp(backend.name, name) != 0) continue;
    OpenPoller* open = std::strcmp(lent.name, backend.name) == 0 ? lent.open : backend.open;
    chosen = backend.name;
    return open != nullptr ? open(listener, out) : XTC_E_NOSYS;
  }
  return XTC_E_INVAL;
}

}  // namespace

std::span<const Backend> backends() { return backend_table; }

void lend_backend(const Backend& backend) { lent = backend; }

int open_poller(const char* name, Poller::Listener& listener, std::unique_ptr<Poller>& out,
                const char*& chosen) {
  if (name == nullptr || *name == '\0') name = std::getenv("XTC_POLLER");
  if (name != nullptr && *name != '\0') return open_named(name, listener, out, chosen);

  int status = XTC_E_NOSYS;
  for (const Backend& backend : backend_table) {
    if (backend.open == nullptr) continue;
    chosen = backend.name;
    status = backend.open(listener, out);
    if (status == XTC_OK) break;
  }
  return status;
}

}  // namespace xtc::core
