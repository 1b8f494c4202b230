#include "harness/rules/convention.hpp"

namespace xtc::rules {
namespace {

constexpr std::uint32_t bti_c = 0xd503245f;
constexpr std::uint32_t bti_j = 0xd503249f;
constexpr std::uint32_t bti_jc = 0xd50324df;
constexpr std::uint32_t paciasp = 0xd503233f;
constexpr std::uint32_t pacibsp = 0xd503237f;

// The end of a stub that the linker wrote: `add x16, x16, #n`, then `br x17`.
bool is_linker_stub(Word branch) {
  return at<std::uint32_t>(branch) == 0xd61f0220 &&
         (at<std::uint32_t>(branch - 4) & 0xffc003ff) == 0x91000210;
}

// Only `br` is judged. `ret` needs no pad, and `blr` mostly leads to compiled functions, which
// have pads whenever they are compiled for BTI.
bool misses_landing_pad(Word from, Word to) {
  const std::uint32_t branch = at<std::uint32_t>(from);
  const bool is_br = (branch & 0xfefff000) == 0xd61f0000;  // with or without authentication
  if (!is_br || is_linker_stub(from)) return false;

  const std::uint32_t target = at<std::uint32_t>(to);
  if (target == bti_j || target == bti_jc) return false;
  const std::uint32_t through = branch >> 5 & 31;
  const bool is_tail_call = through == 16 || through == 17;
  const bool is_function_entry = target == bti_c || target == paciasp || target == pacibsp;
  return !is_tail_call || !is_function_entry;
}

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
                       .numbered("x", 19, 29, 8)
                       .numbered("d", 8, 15, 8)
                       .named({"tpidr_el0"}, 8, Role::reserved),
      .stack = {.alignment = 16},
      .fp = {.rule = "the FPCR is global, so a switch may share it",
             .fields = {{"the FPCR's rounding mode", 0, 0x00c00000},
                        {"the FPCR's flush-to-zero", 0, 0x01000000},
                        {"the FPCR's trap mask", 0, 0x00009f00}}},
      .frame_chain = FrameChain{"x29", 0},
      .misses_landing_pad = misses_landing_pad,
      .needs_aligned_sp = needs_aligned_sp,
  };
  return rules;
}

}  // namespace xtc::rules
