#include "harness/rules/convention.hpp"

namespace xtc::rules {

const Convention& loongarch64_convention() {
  static const Convention rules{
      .document = "LoongArch LP64D ABI",
      .callee_saved = "s0-s8, fp and fs0-fs7",
      .registers = Registers()
                       .numbered("s", 0, 8, 8)
                       .named({"fp"}, 8)
                       .numbered("fs", 0, 7, 8)
                       .named({"tp", "r21"}, 8, Role::reserved),
      .stack = {.alignment = 16},
      .fp = {.rule = "fcsr0 is not among the static registers, so a switch may share it",
             .fields = {{"fcsr0's rounding mode", 0, 0x300}, {"fcsr0's trap mask", 0, 0x1f}}},
      .frame_chain = FrameChain{"fp", -16},
  };
  return rules;
}

}  // namespace xtc::rules
