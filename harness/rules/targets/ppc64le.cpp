#include "harness/rules/targets/power.hpp"

namespace xtc::rules {

const Convention& ppc64le_convention() {
  static const Convention rules{
      .document = "Power ELFv2 ABI",
      .callee_saved = "r14-r31, f14-f31, v20-v31 and cr2-cr4",
      .registers = power_registers(8, Role::loosely_reserved),  // a function works r2 out from r12
      .stack = {.alignment = 16,
                .red_zone = 288,
                .callee_area = 32,
                .callee_area_name = "linkage area"},
      .passing = {.variadic_area = 64},
      .fp = power_fp_rules(
          "the FPSCR's control bits have limited access, so a switch may share them"),
      .frame_chain = FrameChain{nullptr, 0},
      .entry_register = "r12",
  };
  return rules;
}

}  // namespace xtc::rules
