// What the three POWER ABIs agree on.
#pragma once

#include "harness/rules/convention.hpp"

namespace xtc::rules {

inline Registers power_registers(std::size_t word, Role of_r2) {
  return Registers()
      .numbered("r", 14, 31, word)
      .named({"r2"}, word, of_r2)
      .named({"r13"}, word, Role::reserved)
      .numbered("f", 14, 31, 8)
      .numbered("v", 20, 31, 16)
      .numbered("cr", 2, 4, 1, Role::field);
}

inline FpRules power_fp_rules(const char* rule) {
  return {.rule = rule,
          .fields = {{"the FPSCR's rounding mode", 0, 0x03},
                     {"the FPSCR's non-IEEE mode", 0, 0x04},
                     {"the FPSCR's trap mask", 0, 0xf8}}};
}

}  // namespace xtc::rules
