#include "harness/rules/convention.hpp"

namespace xtc::rules {

const Convention& arm_convention() {
  static const Convention rules{
      .document = "AAPCS32",
      .callee_saved = "r4-r11 and d8-d15",
      .registers = Registers().numbered("r", 4, 11, 4).numbered("d", 8, 15, 8),
      .stack = {.alignment = 8},
      .passing = {.in_registers = 4, .pair_returned_in_memory = true},
      .fp = {.rule = "the FPSCR is global, so a switch may share it",
             .fields = {{"the FPSCR's rounding mode", 0, 0x00c00000},
                        {"the FPSCR's flush-to-zero", 0, 0x01000000},
                        {"the FPSCR's trap mask", 0, 0x00009f00}}},
  };
  return rules;
}

}  // namespace xtc::rules
