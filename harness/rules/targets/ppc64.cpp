#include "harness/rules/targets/power.hpp"

namespace xtc::rules {

const Convention& ppc64_convention() {
  static const Convention rules{
      .document = "Power ELFv1 ABI",
      .callee_saved = "r14-r31, f14-f31, cr2-cr4, and with AltiVec v20-v31 and vrsave",
      // A function gets r2 from its descriptor.
      .registers = power_registers(8, Role::loosely_reserved).named({"vrsave"}, 4),
      .stack = {.alignment = 16,
                .red_zone = 288,
                .callee_area = 48 + 64,
                .callee_area_name = "linkage and parameter save area"},
      .passing = {.pair_returned_in_memory = true},
      .fp = power_fp_rules("the FPSCR is volatile, so a switch may share it"),
      .frame_chain = FrameChain{nullptr, 0},
      .entry_register = "r2",
      .has_function_descriptors = true,
  };
  return rules;
}

}  // namespace xtc::rules
