#include "harness/rules/convention.hpp"

namespace xtc::rules {
namespace {

// Any load or store whose base register is sp.
bool needs_aligned_sp(Word pc) {
  const std::uint32_t code = at<std::uint32_t>(pc);
  const bool is_literal_load = (code & 0x3b000000) == 0x18000000;
  return (code & 0x0a000000) == 0x08000000 && !is_literal_load && (code >> 5 & 31) == 31;
}

}  // namespace

const Convention& aarch64_convention() {
  static const Convention rules{
      .document = "AAPCS64",
      .callee_saved = "x19-x29 and d8-d15, the low halves of v8-v15,",
      .registers = Registers()
                       .named({"x18"}, 8, Role::platform)
                       .numbered("x", 19, 29, 8)
                       .numbered("d", 8, 15, 8)
                       .named({"tpidr_el0"}, 8, Role::reserved),
      .stack = {.alignment = 16},
      .fp = {.rule = "the FPCR is global, so a switch may share it",
             .fields = {{"the FPCR's rounding mode", 0, 0x00c00000},
                        {"the FPCR's flush-to-zero", 0, 0x01000000},
                        {"the FPCR's trap mask", 0, 0x00009f00}}},
      .frame_chain = FrameChain{"x29", 0},
      .needs_aligned_sp = needs_aligned_sp,
  };
  return rules;
}

}  // namespace xtc::rules
