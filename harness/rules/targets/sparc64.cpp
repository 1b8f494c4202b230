#include "harness/rules/convention.hpp"

namespace xtc::rules {

const Convention& sparc64_convention() {
  static const Convention rules{
      .document = "SPARC V9 ABI",
      .callee_saved = "l0-l7 and i0-i7 of every register window (see flushw)",
      .registers = Registers()
                       .numbered("l", 0, 7, 8)
                       .numbered("i", 0, 7, 8)
                       .numbered("l", 0, 7, 8, Role::outer_window)
                       .numbered("i", 0, 7, 8, Role::outer_window)
                       .named({"g6"}, 8, Role::loosely_reserved)  // glibc uses it as scratch
                       .named({"g7"}, 8, Role::reserved),
      .stack = {.alignment = 16,
                .bias = 2047,
                .callee_area = 176,
                .callee_area_name = "minimal frame",
                .probe_area = 176},
      .fp = {.rule = "the FSR is global, so a switch may share it",
             .fields = {{"the FSR's rounding mode", 0, 0xc0000000},
                        {"the FSR's non-standard mode", 0, 0x00400000},
                        {"the FSR's trap mask", 0, 0x0f800000}}},
      .frame_chain = FrameChain{"i6", 14 * 8},
      .has_delay_slots = true,
  };
  return rules;
}

}  // namespace xtc::rules
