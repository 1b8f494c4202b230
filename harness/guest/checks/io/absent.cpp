// A check that this system has no means for is listed all the same, and skipped with the reason.
#include "harness/guest/check.hpp"

namespace xtc::guest::io {
namespace {

#ifndef __linux__
void skip_linux_check() { skip("only Linux behaves so"); }
CHECK("io/full-backlog", "As on Linux", .per_poller = true) { skip_linux_check(); }
CHECK("io/fallback", "As on Linux", .native_only = true) { skip_linux_check(); }
#endif

#ifdef _WIN32
[[maybe_unused]] const bool added = [] {
  for (const char* name :
       {"io/pipe", "io/closed-pipe", "io/device", "io/mode-kept", "io/plain-close-under-reader",
        "io/signals", "io/fork", "io/out-of-descriptors"}) {
    add_check({.body = [] { skip("it needs a POSIX system"); },
               .name = name,
               .promise = "As on POSIX systems",
               .per_poller = true});
  }
  return true;
}();
#endif

}  // namespace
}  // namespace xtc::guest::io
