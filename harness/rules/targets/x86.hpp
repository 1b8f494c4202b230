// What the three x86 targets have in common.
#pragma once

#include "harness/rules/convention.hpp"

namespace xtc::rules {

inline FpRules x86_fp_rules(bool any_precision_at_start) {
  return {.rule = "MXCSR's control bits and the x87 control word are callee-saved",
          .callee_saved = true,
          .initial = {0x1f80, 0x037f},
          .fields = {{"MXCSR's rounding mode", 0, 0x6000},
                     {"MXCSR's flush-to-zero", 0, 0x8000},
                     {"MXCSR's denormals-are-zero", 0, 0x0040},
                     {"MXCSR's trap mask", 0, 0x1f80},
                     {"the x87 rounding mode", 1, 0x0c00},
                     {"the x87 precision", 1, 0x0300, any_precision_at_start},
                     {"the x87 trap mask", 1, 0x003f}}};
}

}  // namespace xtc::rules
