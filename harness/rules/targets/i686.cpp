#include "harness/rules/targets/x86.hpp"

namespace xtc::rules {

const Convention& i686_convention() {
  static const Convention rules{
      .document = "System V i386 ABI",
      .callee_saved = "ebx, esi, edi and ebp",
      .registers = Registers().named({"ebx", "esi", "edi", "ebp"}, 4),
      .stack = {.alignment = 16,
                .return_address = 4,
                .callee_area = 4,
                .callee_area_name = "argument"},
      .passing = {.in_registers = 0,
                  .pops_result_address = true,
                  .pair_returned_in_memory = true,
                  .returns_result_address = true},
      .fp = x86_fp_rules(false),
      .frame_chain = FrameChain{"ebp", 0},
  };
  return rules;
}

}  // namespace xtc::rules
