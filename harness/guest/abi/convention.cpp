#include "harness/guest/abi/convention.hpp"

#include "harness/guest/verdict.hpp"

namespace xtc::rules {
const Convention& XTC_CONVENTION();
}

namespace xtc::guest::abi {

const Convention& convention() {
  static const Convention checked = [] {
    Convention all = XTC_CONVENTION();
#ifdef __powerpc__
    if (!xtc_probe_has_vectors) all.registers.remove_those_starting_with('v');
#endif
    for (const Register& r : all.registers)
      REQUIRE_GE(sizeof(Snapshot::registers), r.offset + r.size);
    return all;
  }();
  return checked;
}

}  // namespace xtc::guest::abi
