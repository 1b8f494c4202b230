// The checks of linux.cpp are listed on every system, and skipped with the reason.
#include "harness/guest/check.hpp"

namespace xtc::guest::io {
namespace {

void skip_linux_check() { skip("only Linux behaves so"); }

CHECK("io/full-backlog", "As on Linux", .per_poller = true) { skip_linux_check(); }
CHECK("io/close-leaves-epoll", "As on Linux") { skip_linux_check(); }
CHECK("io/fallback", "As on Linux", .native_only = true) { skip_linux_check(); }

}  // namespace
}  // namespace xtc::guest::io
