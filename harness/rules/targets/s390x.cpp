#include "harness/rules/convention.hpp"

namespace xtc::rules {

const Convention& s390x_convention() {
  static const Convention rules{
      .document = "s390x ELF ABI",
      .callee_saved = "r6-r13 and f8-f15",
      .registers = Registers()
                       .numbered("r", 6, 13, 8)
                       .numbered("f", 8, 15, 8)
                       .named({"a0", "a1"}, 4, Role::reserved),
      .stack = {.alignment = 8, .callee_area = 160, .callee_area_name = "register save area"},
      .passing = {.fifth_argument = "r6",
                  .pair_returned_in_memory = true,
                  .pair_passed_by_reference = true},
      .fp = {.rule = "the FPC is not callee-saved, so a switch may share it",
             .fields = {{"the FPC's rounding mode", 0, 0x00000003},
                        {"the FPC's trap mask", 0, 0xf8000000}}},
  };
  return rules;
}

}  // namespace xtc::rules
