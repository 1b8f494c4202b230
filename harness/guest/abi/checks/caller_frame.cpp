#include "harness/guest/abi/rig.hpp"
#include "harness/guest/check.hpp"

namespace xtc::guest::abi {
namespace {

void inspect_callers_frame(const Hop& hop, Defects& defects) {
  const std::optional<Word> offset = hop.is_switch() ? std::nullopt : damage_to_frame(hop.from);
  if (!offset) return;
  const Word owned = hop.from.guard_address - hop.from.departure.sp - convention().stack.bias;
  defects.add({hop.role, text("%s writes in its caller's frame", hop.role),
               text("%u bytes above the caller's stack pointer", static_cast<unsigned>(*offset)),
               text("this callee may write %u bytes there", static_cast<unsigned>(owned))});
}

}  // namespace

CHECK("abi/caller-frame", "`make` writes nothing in its caller's frame") {
  Rig rig({inspect_callers_frame});
  rig.tour();
  rig.defects().fail_if_any();
}

}  // namespace xtc::guest::abi
