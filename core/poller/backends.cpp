#include "core/poller/backends.hpp"

#include <strings.h>

#include <cstdlib>
#include <iterator>

#include "core/poller/backend_table.inc"  // made by CMakeLists.txt
#include "xtc_io.h"

namespace xtc::core {

const char* lightest_poller() {
  const Backend* last = std::end(backend_table) - 1;
  while (last->open == nullptr) --last;
  return last->name;
}

int open_poller(const char* name, Poller::Listener& listener, std::unique_ptr<Poller>& out,
                const char*& chosen) {
  if (name == nullptr || *name == '\0') name = std::getenv("XTC_POLLER");
  const bool is_named = name != nullptr && *name != '\0';
  int status = XTC_E_INVAL;
  for (const Backend& backend : backend_table) {
    if (is_named ? strcasecmp(backend.name, name) != 0 : backend.open == nullptr) continue;
    chosen = backend.name;
    status = backend.open != nullptr ? backend.open(listener, out) : XTC_E_NOSYS;
    if (status == XTC_OK) break;
  }
  return status;
}

}  // namespace xtc::core

const char* xtc_io_backend_at(size_t index) {
  using xtc::core::backend_table;
  return index < std::size(backend_table) ? backend_table[index].name : nullptr;
}
