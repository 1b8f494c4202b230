#include "harness/rules/targets/x86.hpp"

namespace xtc::rules {

const Convention& win64_convention() {
  static const Convention rules{
      .document = "Windows x64 calling convention",
      .callee_saved = "rbx, rbp, rdi, rsi, r12-r15 and all 128 bits of xmm6-xmm15",
      .registers = Registers()
                       .named({"rbx", "rbp", "rdi", "rsi"}, 8)
                       .numbered("r", 12, 15, 8)
                       .numbered("xmm", 6, 15, 16),
      .stack = {.alignment = 16,
                .return_address = 8,
                .callee_area = 32,
                .callee_area_name = "home area"},
      .passing = {.in_registers = 4,
                  .stack_offset = 32,
                  .pair_returned_in_memory = true,
                  .returns_result_address = true,
                  .pair_passed_by_reference = true},
      .fp = x86_fp_rules(true),
      .has_teb = true,
  };
  return rules;
}

}  // namespace xtc::rules
