#include "harness/rules/targets/power.hpp"

namespace xtc::rules {

const Convention& ppc_convention() {
  static const Convention rules{
      .document = "PowerPC System V ABI",
      .callee_saved = "r14-r31, f14-f31, cr2-cr4, and with AltiVec v20-v31 and vrsave",
      .registers = power_registers(4, Role::reserved).named({"vrsave"}, 4),
      .stack = {.alignment = 16,
                .callee_area = 8,
                .callee_area_name = "back chain and LR save word"},
      // The supplement returns a small structure in r3 and r4, but Linux has never followed it.
      .passing = {.pair_returned_in_memory = true, .pair_passed_by_reference = true},
      .fp = power_fp_rules("only a function whose purpose it is may change the FPSCR's control "
                           "bits, so a switch may share them"),
      .frame_chain = FrameChain{nullptr, 0},
  };
  return rules;
}

}  // namespace xtc::rules
