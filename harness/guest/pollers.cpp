#include <xtc_io.h>

#include <cerrno>
#include <cstring>

#include "harness/guest/identity.hpp"

namespace xtc::guest {
namespace {

std::string why_unavailable(const char* poller) {
  xtc_loop_t* loop = nullptr;
  errno = 0;
  const int code = xtc_loop_init_with(&loop, poller);
  if (code == XTC_OK) {
    xtc_loop_fini(loop);
    return "";
  }
  if (errno != 0) return std::string("the system refuses it: ") + std::strerror(errno);
  return code == XTC_E_NOSYS ? "not built for this system" : xtc_strerror(code);
}

}  // namespace

std::vector<protocol::PollerInfo> pollers() {
  std::vector<protocol::PollerInfo> all;
  for (std::size_t i = 0; const char* name = xtc_io_backend_at(i); ++i) {
    all.push_back({name, why_unavailable(name)});
  }
  return all;
}

}  // namespace xtc::guest
