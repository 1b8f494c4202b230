#include "harness/rules/convention.hpp"

namespace xtc::rules {

const Convention& riscv64_convention() {
  static const Convention rules{
      .document = "RISC-V LP64D ABI",
      .callee_saved = "s0-s11 and fs0-fs11",
      .registers = Registers()
                       .numbered("s", 0, 11, 8)
                       .numbered("fs", 0, 11, 8)
                       .named({"gp", "tp"}, 8, Role::reserved),
      .stack = {.alignment = 16},
      .fp = {.rule = "fcsr belongs to the thread, so a switch may share it",
             .fields = {{"fcsr's rounding mode", 0, 0xe0}}},
      .frame_chain = FrameChain{"s0", -16},
  };
  return rules;
}

}  // namespace xtc::rules
