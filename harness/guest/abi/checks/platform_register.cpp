#include <algorithm>

#include "harness/guest/abi/rig.hpp"
#include "harness/guest/check.hpp"

namespace xtc::guest::abi {
namespace {

std::vector<Word> makers_values;

Word x18_in(const Snapshot& snapshot) {
  return at<Word>(address_of(&snapshot.registers[convention().registers["x18"].offset]));
}

// A switch may leave it alone, or keep it like a callee-saved register: Android's shadow call
// stacks need the second. A new context then inherits its maker's.
void inspect_x18(const Hop& hop, Defects& defects) {
  const Word found = x18_in(hop.arrival);
  const Word left = x18_in(hop.from.departure);
  if (!hop.is_switch()) return makers_values.push_back(left);
  const bool is_kept = hop.at_entry ? std::ranges::count(makers_values, found) > 0
                                    : found == x18_in(hop.to.departure);
  if (found == left || is_kept) return;
  defects.add({"x18",
               "the switch overwrites x18, which Windows, Apple's systems and Android reserve",
               hop.mismatch(left, found), "portable code avoids the platform register"});
}

const char* unless_platform_register() {
  return convention().registers.has(Role::platform) ? nullptr
                                                    : "only aarch64 has a platform register";
}

}  // namespace

CHECK("abi/x18", "On aarch64, the platform register is not used as scratch",
      .why_not = unless_platform_register) {
  Rig rig({inspect_x18});
  rig.tour();
  rig.defects().warn_if_any();
}

}  // namespace xtc::guest::abi
