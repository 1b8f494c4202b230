#include "harness/rules/convention.hpp"

namespace xtc::rules {

const Convention& mips64el_convention() {
  static const Convention rules{
      .document = "MIPS n64 ABI",
      .callee_saved = "s0-s7, gp, fp and f24-f31",
      .registers =
          Registers().numbered("s", 0, 7, 8).named({"gp", "fp"}, 8).numbered("f", 24, 31, 8),
      .stack = {.alignment = 16},
      .fp = {.rule = "the FCSR is not among the callee-saved registers, so a switch may share it",
             .fields = {{"the FCSR's rounding mode", 0, 0x3},
                        {"the FCSR's trap mask", 0, 0xf80},
                        {"the FCSR's flush-to-zero", 0, 0x1000000}}},
      .entry_register = "t9",
      .has_delay_slots = true,
  };
  return rules;
}

}  // namespace xtc::rules
