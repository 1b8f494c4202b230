#include "harness/rules/targets/x86.hpp"

namespace xtc::rules {

const Convention& x86_64_convention() {
  static const Convention rules{
      .document = "System V x86-64 ABI",
      .callee_saved = "rbx, rbp and r12-r15",
      .registers = Registers().named({"rbx", "rbp"}, 8).numbered("r", 12, 15, 8),
      .stack = {.alignment = 16, .return_address = 8, .red_zone = 128},
      .fp = x86_fp_rules(false),
      .frame_chain = FrameChain{"rbp", 0},
  };
  return rules;
}

}  // namespace xtc::rules
