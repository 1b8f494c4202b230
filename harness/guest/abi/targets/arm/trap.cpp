#include <sys/syscall.h>
#include <ucontext.h>

#include <bit>
#include <csignal>
#include <optional>

#include "harness/guest/abi/system/trap.hpp"

namespace xtc::guest::abi {
namespace {

ucontext_t& state(void* context) { return *static_cast<ucontext_t*>(context); }

constexpr Word thumb_bit = 1;  // of a code pointer
constexpr Word pc_number = 15;

class Machine {
 public:
  explicit Machine(void* context) : machine_(state(context).uc_mcontext) {}

  Word pc() const { return machine_.arm_pc; }
  bool in_thumb() const { return (machine_.arm_cpsr & 0x20) != 0; }
  bool in_it_block() const { return (machine_.arm_cpsr & 0x0600fc00) != 0; }

  // As an instruction reads it: the pc is two instructions ahead.
  Word operator[](Word number) const {
    if (number == pc_number) return pc() + (in_thumb() ? 4 : 8);
    return at<unsigned long>(address_of(&machine_.arm_r0) + 4 * number);
  }

 private:
  const mcontext_t& machine_;
};

// Where an instruction goes if it is a branch and is taken; 0 if that is not known.
struct Branch {
  Word target;
  bool is_conditional = false;
};

// `ldm` takes the pc from the highest address that it reads.
Word load_multiple(Word base, Word list, bool upward, bool before) {
  const Word first = upward ? base + 4 * (std::popcount(list) - 1) : base;
  return at<Word>(!before ? first : upward ? first + 4 : first - 4);
}

Word load_single(Word base, Word offset, bool upward, bool before) {
  return at<Word>(!before ? base : upward ? base + offset : base - offset);
}

std::optional<Branch> arm_branch(const Machine& m, std::uint32_t code) {
  const Word condition = bits(code, 28, 4);
  const bool maybe = condition < 14;
  const bool before = bits(code, 24, 1) != 0;
  const bool upward = bits(code, 23, 1) != 0;
  if ((code & 0x0e000000) == 0x0a000000) {  // b, bl, blx
    const Word target = m[pc_number] + 4 * signed_bits(code, 0, 24);
    return Branch{condition == 15 ? target + 2 * bits(code, 24, 1) + thumb_bit : target, maybe};
  }
  if (condition == 15) return std::nullopt;
  if ((code & 0x0fffffd0) == 0x012fff10 || (code & 0x0ffffff0) == 0x01a0f000) {
    return Branch{m[bits(code, 0, 4)], maybe};  // bx, blx, mov pc
  }
  const Word base = m[bits(code, 16, 4)];
  if ((code & 0x0e108000) == 0x08108000) {
    return Branch{load_multiple(base, bits(code, 0, 16), upward, before), maybe};
  }
  if ((code & 0x0e50f000) == 0x0410f000) {
    return Branch{load_single(base, bits(code, 0, 12), upward, before), maybe};
  }
  return std::nullopt;
}

std::optional<Branch> narrow_thumb_branch(const Machine& m, std::uint32_t code) {
  const Word here = m[pc_number] + thumb_bit;
  if ((code & 0xf000) == 0xd000 && bits(code, 8, 4) < 14) {
    return Branch{here + 2 * signed_bits(code, 0, 8), true};
  }
  if ((code & 0xf800) == 0xe000) return Branch{here + 2 * signed_bits(code, 0, 11)};
  if ((code & 0xf500) == 0xb100) {  // cbz, cbnz
    return Branch{here + 64 * bits(code, 9, 1) + 2 * bits(code, 3, 5), true};
  }
  if ((code & 0xff00) == 0x4700) return Branch{m[bits(code, 3, 4)]};              // bx, blx
  if ((code & 0xff87) == 0x4687) return Branch{m[bits(code, 3, 4)] | thumb_bit};  // mov pc
  if ((code & 0xff00) == 0xbd00) {                                                // pop
    return Branch{load_multiple(m[13], bits(code, 0, 9), true, false)};
  }
  return std::nullopt;
}

// b.w, bl and blx. The first halfword is the upper half of `code`.
std::optional<Branch> wide_thumb_jump(const Machine& m, std::uint32_t code) {
  const Word sign = bits(code, 26, 1);
  const Word j1 = bits(code, 13, 1);
  const Word j2 = bits(code, 11, 1);
  const Word low = 2 * bits(code, 0, 11);
  if ((code & 0x5000) == 0) {
    if (bits(code, 22, 4) >= 14) return std::nullopt;  // a hint or a barrier
    const Word offset = sign << 20 | j2 << 19 | j1 << 18 | bits(code, 16, 6) << 12 | low;
    return Branch{m[pc_number] + sign_extended(offset, 21) + thumb_bit, true};
  }
  const Word offset = sign_extended(
      sign << 24 | (j1 ^ sign ^ 1) << 23 | (j2 ^ sign ^ 1) << 22 | bits(code, 16, 10) << 12 | low,
      25);
  const bool to_arm = (code & 0x1000) == 0;
  return Branch{to_arm ? (m[pc_number] & ~Word{3}) + offset : m[pc_number] + offset + thumb_bit};
}

std::optional<Branch> wide_thumb_branch(const Machine& m, std::uint32_t code) {
  if ((code & 0xf8008000) == 0xf0008000) return wide_thumb_jump(m, code);
  if ((code & 0xfff0ffe0) == 0xe8d0f000) return Branch{0};  // tbb, tbh: data follows
  const Word base = m[bits(code, 16, 4)];
  if ((code & 0xffd08000) == 0xe8908000 || (code & 0xffd08000) == 0xe9108000) {
    const bool upward = bits(code, 23, 1) != 0;
    return Branch{load_multiple(base, bits(code, 0, 16), upward, !upward)};
  }
  if ((code & 0xfff0f000) == 0xf8d0f000) {
    return Branch{load_single(base & ~Word{3}, bits(code, 0, 12), true, true)};
  }
  if ((code & 0xfff0f800) == 0xf850f800) {
    return Branch{
        load_single(base, bits(code, 0, 8), bits(code, 9, 1) != 0, bits(code, 10, 1) != 0)};
  }
  return std::nullopt;
}

}  // namespace

const int trap_signal = SIGTRAP;

// `bkpt` traps even where an IT block would skip the instruction that it replaces.
Breakpoint breakpoint_at(Word code_pointer) {
  if ((code_pointer & thumb_bit) != 0) return {code_pointer - thumb_bit, 0xbe00, 2};
  return {code_pointer, 0xe1200070, 4};
}

Trapped read_trap(void* context) {
  const mcontext_t& m = state(context).uc_mcontext;
  return {m.arm_pc, m.arm_sp, state(context).uc_sigmask.__val};
}

void* new_mask_register(void* context) {
  const Machine m(context);
  const bool is_svc =
      m.in_thumb() ? at<std::uint16_t>(m.pc()) == 0xdf00 : at<std::uint32_t>(m.pc()) == 0xef000000;
  return is_svc && m[7] == SYS_rt_sigprocmask ? &state(context).uc_mcontext.arm_r1 : nullptr;
}

void take_interrupt(void*) {}

Successors successors(void* context) {
  const Machine m(context);
  const std::uint32_t first = at<std::uint16_t>(m.pc());
  Word next = m.pc() + 4;
  std::optional<Branch> branch;
  if (!m.in_thumb()) {
    branch = arm_branch(m, at<std::uint32_t>(m.pc()));
  } else if (first >= 0xe800) {
    branch = wide_thumb_branch(m, first << 16 | at<std::uint16_t>(m.pc() + 2));
    next += thumb_bit;
  } else {
    branch = narrow_thumb_branch(m, first);
    next = m.pc() + 2 + thumb_bit;
  }
  if (!branch) return {next};
  return {branch->target, branch->is_conditional || m.in_it_block() ? next : 0};
}

}  // namespace xtc::guest::abi
