// The checks of posix.cpp are listed on every system, and skipped with the reason.
#include "harness/guest/check.hpp"

namespace xtc::guest {
namespace {

void skip_posix_check() { skip("it needs fork, signals or resource limits"); }

CHECK("exec/forked-child-exits", "As on POSIX", .per_poller = true) { skip_posix_check(); }
CHECK("exec/exit-midway", "As on POSIX") { skip_posix_check(); }
CHECK("exec/signals-blocked", "As on POSIX") { skip_posix_check(); }
CHECK("exec/usable-cores", "As on POSIX") { skip_posix_check(); }
CHECK("exec/no-trace", "As on POSIX") { skip_posix_check(); }
CHECK("exec/cancels-without-memory", "As on POSIX", .native_only = true) { skip_posix_check(); }
CHECK("exec/stackless-without-memory", "As on POSIX", .native_only = true) { skip_posix_check(); }
CHECK("exec/out-of-memory", "As on POSIX", .native_only = true) { skip_posix_check(); }

}  // namespace
}  // namespace xtc::guest
