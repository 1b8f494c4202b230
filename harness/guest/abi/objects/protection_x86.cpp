// Intel's CET: indirect branch tracking, and shadow stacks.
#include <cstring>
#include <string_view>

#include "harness/guest/abi/objects/protection.hpp"

namespace xtc::guest::abi {
namespace {

constexpr bool is_64_bit = sizeof(Word) == 8;

unsigned byte_at(Word address) { return at<unsigned char>(address); }
bool is_rex(unsigned byte) { return is_64_bit && (byte & 0xf0) == 0x40; }
unsigned opcode_extension(unsigned modrm) { return modrm >> 3 & 7; }

// An indirect call or jump is FF /2 or FF /4. With the prefix `notrack`, it needs no pad.
Pad cet_pad_needed_by(Word branch) {
  constexpr unsigned notrack = 0x3e;
  constexpr std::string_view other_prefixes = "\x26\x2e\x36\x64\x65\x66\x67\xf2\xf3";
  while (other_prefixes.find(at<char>(branch)) != std::string_view::npos) ++branch;
  if (byte_at(branch) == notrack) return Pad::none;
  if (is_rex(byte_at(branch))) ++branch;
  if (byte_at(branch) != 0xff) return Pad::none;
  const unsigned extension = opcode_extension(byte_at(branch + 1));
  return extension == 2 || extension == 4 ? Pad::call : Pad::none;
}

bool is_endbr(Word target, Pad) {
  return std::memcmp(&at<char>(target), is_64_bit ? "\xf3\x0f\x1e\xfa" : "\xf3\x0f\x1e\xfb", 4) ==
         0;
}

// Prefixes aside, a call is E8 or FF /2.
Word pushed_return_address(Word pc, Word sp) {
  while (byte_at(pc) == 0x3e || byte_at(pc) == 0x67 || is_rex(byte_at(pc))) ++pc;
  const bool is_call =
      byte_at(pc) == 0xe8 || (byte_at(pc) == 0xff && opcode_extension(byte_at(pc + 1)) == 2);
  return is_call ? at<Word>(sp) : 0;
}

// rstorssp is F3 0F 01 /5 and wrss is 0F 38 F6, each with an operand in memory. Instructions have
// no fixed length, so this looks at every byte: a chance match can only excuse an object.
bool has_rstorssp_or_wrss(Word begin, Word end) {
  constexpr unsigned first_register_operand = 0xc0;
  for (Word pc = begin; pc + 4 <= end; ++pc) {
    const Word opcode = pc + (is_rex(byte_at(pc + 1)) && pc + 5 <= end ? 2 : 1);
    const unsigned modrm = byte_at(opcode + 2);
    if (byte_at(pc) == 0xf3 && byte_at(opcode) == 0x0f && byte_at(opcode + 1) == 0x01 &&
        opcode_extension(modrm) == 5 && modrm < first_register_operand) {
      return true;
    }
    if (std::memcmp(&at<char>(pc), "\x0f\x38\xf6", 3) == 0) return true;
  }
  return false;
}

}  // namespace

const Protection* protection() {
  static const Protection cet{
      .landing_pads = "IBT",
      .shadow_stack = "SHSTK",
      .pad_advice = is_64_bit ? "Put endbr64 there, and resume with `ret` or `notrack jmp`"
                              : "Put endbr32 there, and resume with `ret` or `notrack jmp`",
      .shadow_stack_instruction = "rstorssp",
      .pad_needed_by = cet_pad_needed_by,
      .has_pad = is_endbr,
      .return_address = pushed_return_address,
      .can_switch_shadow_stack = has_rstorssp_or_wrss,
  };
  return &cet;
}

}  // namespace xtc::guest::abi
