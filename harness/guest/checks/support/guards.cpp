#include "harness/guest/checks/support/guards.hpp"

#include <xtc_async.h>

#include "harness/guest/checks/support/memory_probe.hpp"
#include "harness/guest/identity.hpp"
#include "harness/guest/verdict.hpp"

namespace xtc::guest {

void skip_if_switch_brings_stacks() {
  if (switch_may_bring_stacks())
    skip("a switch with the role `destroy` answers for its own stacks");
}

void skip_if_system_makes_stacks() {
  skip_if_switch_brings_stacks();
  if (identity().substrate == "win32") {
    skip("Windows sizes and guards a Win32 fiber's stack itself");
  }
}

void require_own_guard() {
  static const auto page = page_size();
  const auto end = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - xtc_stack_size();
  for (std::uintptr_t below = 0; below <= 4 * page; below += page) {
    if (is_unreadable(end - below)) return;
  }
  fail("a fiber's stack has no guard below it");
}

}  // namespace xtc::guest
