// What the three x86 targets have in common.
#pragma once

#include "harness/rules/convention.hpp"

namespace xtc::rules {

// Windows starts a thread with 53 bits of x87 precision, and MinGW with 64. Its convention has no
// rule for the x87 registers.
inline FpRules x86_fp_rules(bool on_windows) {
  return {.rule = "MXCSR's control bits and the x87 control word are callee-saved",
          .callee_saved = true,
          .initial = {0x1f80, 0x037f},
          .fields = {{"MXCSR's rounding mode", 0, 0x6000},
                     {"MXCSR's flush-to-zero", 0, 0x8000},
                     {"MXCSR's denormals-are-zero", 0, 0x0040},
                     {"MXCSR's trap mask", 0, 0x1f80},
                     {"the x87 rounding mode", 1, 0x0c00},
                     {"the x87 precision", 1, 0x0300, on_windows},
                     {"the x87 trap mask", 1, 0x003f}},
          .x87_stack_is_empty = !on_windows};
}

}  // namespace xtc::rules
