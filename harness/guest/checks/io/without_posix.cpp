// The checks of posix.cpp are listed on every system, and skipped with the reason.
#include "harness/guest/check.hpp"

namespace xtc::guest::io {
namespace {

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

}  // namespace
}  // namespace xtc::guest::io
