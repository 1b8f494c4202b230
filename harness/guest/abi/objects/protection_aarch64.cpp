// Arm's branch target identification, guarded control stacks and pointer authentication.
#include "harness/guest/abi/objects/protection.hpp"

namespace xtc::guest::abi {
namespace {

std::uint32_t code_at(Word pc) { return at<std::uint32_t>(pc); }
bool matches(std::uint32_t code, std::uint32_t mask, std::uint32_t bits) {
  return (code & mask) == bits;
}
unsigned field(std::uint32_t code, int lowest_bit) { return code >> lowest_bit & 31; }

// Both with or without authentication.
bool is_br(std::uint32_t code) { return matches(code, 0xfefff000, 0xd61f0000); }
bool is_blr(std::uint32_t code) { return matches(code, 0xfefff000, 0xd63f0000); }
bool is_call(std::uint32_t code) { return is_blr(code) || matches(code, 0xfc000000, 0x94000000); }

// The end of a stub that the linker wrote: `add x16, x16, #n`, then `br x17`.
bool is_linker_stub(Word branch) {
  return code_at(branch) == 0xd61f0220 && matches(code_at(branch - 4), 0xffc003ff, 0x91000210);
}

Pad bti_pad_needed_by(Word branch) {
  const std::uint32_t code = code_at(branch);
  if (is_blr(code)) return Pad::call;
  if (!is_br(code) || is_linker_stub(branch)) return Pad::none;
  const unsigned through = field(code, 5);
  return through == 16 || through == 17 ? Pad::either : Pad::jump;
}

bool is_bti_pad(Word target, Pad needed) {
  switch (code_at(target)) {
    case 0xd50324df: return true;                 // bti jc
    case 0xd503249f: return needed != Pad::call;  // bti j
    case 0xd503245f:                              // bti c
    case 0xd503233f:                              // paciasp
    case 0xd503237f: return needed != Pad::jump;  // pacibsp
    default: return false;
  }
}

Word linked_return_address(Word pc, Word) { return is_call(code_at(pc)) ? pc + 4 : 0; }

bool has_gcsss1_or_gcsstr(Word begin, Word end) {
  for (Word pc = begin; pc + 4 <= end; pc += 4) {
    const std::uint32_t code = code_at(pc);
    if (matches(code, 0xffffffe0, 0xd50b7740) || matches(code, 0xfffffc00, 0xd91f0c00)) return true;
  }
  return false;
}

bool returns_unauthenticated(Word pc, Unchecked& registers) {
  const std::uint32_t code = code_at(pc);
  const auto is_unchecked = [&](unsigned number) { return (registers >> number & 1) != 0; };
  const auto set = [&](unsigned number, bool unchecked) {
    registers = (registers & ~(1U << number)) | Unchecked{unchecked} << number;
  };
  if (matches(code, 0xfffffc1f, 0xd65f0000)) return is_unchecked(field(code, 5));  // ret

  if (matches(code, 0xfe400000, 0xa8400000)) {  // ldp
    set(field(code, 0), true);
    set(field(code, 10), true);
  } else if (matches(code, 0xfec00000, 0xf8400000)) {  // ldr
    set(field(code, 0), true);
  } else if (matches(code, 0xffe0ffe0, 0xaa0003e0)) {  // mov
    set(field(code, 0), is_unchecked(field(code, 16)));
  } else if (matches(code, 0xffffff9f, 0xd503239f) || matches(code, 0xfffffbff, 0xd65f0bff) ||
             is_call(code)) {  // auti[ab]sp, auti[ab]z; reta[ab]
    set(30, false);
  } else if (matches(code, 0xffffffbf, 0xd503219f)) {  // auti[ab]1716
    set(17, false);
  } else if (matches(code, 0x1c000000, 0x10000000) || matches(code, 0x0e000000, 0x0a000000)) {
    set(field(code, 0), false);  // any other computation, among them auti[ab]
  }
  return false;
}

}  // namespace

const Protection* protection() {
  static const Protection arm{
      .landing_pads = "BTI",
      .shadow_stack = "GCS",
      .pad_advice = "Begin a function with `bti c`, resume with `ret`, and enter with `blr`",
      .shadow_stack_instruction = "gcsss1",
      .pad_needed_by = bti_pad_needed_by,
      .has_pad = is_bti_pad,
      .return_address = linked_return_address,
      .can_switch_shadow_stack = has_gcsss1_or_gcsstr,
      .returns_unchecked = returns_unauthenticated,
  };
  return &arm;
}

}  // namespace xtc::guest::abi
