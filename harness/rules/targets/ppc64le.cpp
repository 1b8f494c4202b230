#include "harness/rules/convention.hpp"

namespace xtc::rules {

const Convention& ppc64le_convention() {
  static const Convention rules{
      .document = "Power ELFv2 ABI",
      .callee_saved = "r14-r31, f14-f31, v20-v31 and cr2-cr4",
      .registers =
          Registers()
              .numbered("r", 14, 31, 8)
              .numbered("f", 14, 31, 8)
              .numbered("v", 20, 31, 16)
              .named({"r2"}, 8, Role::loosely_reserved)  // a function works it out from r12
              .named({"r13"}, 8, Role::reserved)
              .numbered("cr", 2, 4, 1, Role::field),
      .stack = {.alignment = 16,
                .red_zone = 288,
                .callee_area = 32,
                .callee_area_name = "linkage area"},
      .fp = {.rule = "the FPSCR's control bits have limited access, so a switch may share them",
             .fields = {{"the FPSCR's rounding mode", 0, 0x03},
                        {"the FPSCR's non-IEEE mode", 0, 0x04},
                        {"the FPSCR's trap mask", 0, 0xf8}}},
      .frame_chain = FrameChain{nullptr, 0},
      .entry_register = "r12",
  };
  return rules;
}

}  // namespace xtc::rules
