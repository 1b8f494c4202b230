#include <sys/syscall.h>
#include <ucontext.h>

#include <csignal>

#include "harness/guest/abi/system/trap.hpp"

namespace xtc::guest::abi {
namespace {

ucontext_t& state(void* context) { return *static_cast<ucontext_t*>(context); }

// Slot 0 holds the pc, and slot n register xn.
unsigned long* registers(void* context) { return state(context).uc_mcontext.__gregs; }

std::uint32_t instruction_at(Word pc) {
  const std::uint32_t low = at<std::uint16_t>(pc);
  return bits(low, 0, 2) == 3 ? low | std::uint32_t{at<std::uint16_t>(pc + 2)} << 16 : low;
}

Successors after_compressed(const unsigned long* x, std::uint32_t code) {
  const Word pc = x[REG_PC];
  if ((code & 0xe003) == 0xa001) {  // c.j
    const Word offset = bits(code, 12, 1) << 11 | bits(code, 11, 1) << 4 | bits(code, 9, 2) << 8 |
                        bits(code, 8, 1) << 10 | bits(code, 7, 1) << 6 | bits(code, 6, 1) << 7 |
                        bits(code, 3, 3) << 1 | bits(code, 2, 1) << 5;
    return {pc + sign_extended(offset, 12)};
  }
  if ((code & 0xc003) == 0xc001) {  // c.beqz, c.bnez
    const Word offset = bits(code, 12, 1) << 8 | bits(code, 10, 2) << 3 | bits(code, 5, 2) << 6 |
                        bits(code, 3, 2) << 1 | bits(code, 2, 1) << 5;
    return {pc + 2, pc + sign_extended(offset, 9)};
  }
  if ((code & 0xe07f) == 0x8002) return {x[bits(code, 7, 5)]};  // c.jr, c.jalr
  return {pc + 2};
}

}  // namespace

const int trap_signal = SIGTRAP;

Breakpoint breakpoint_at(Word code_pointer) { return {code_pointer, 0x9002, 2}; }  // c.ebreak

Trapped read_trap(void* context) {
  return {registers(context)[REG_PC], registers(context)[REG_SP], state(context).uc_sigmask.__val};
}

void* new_mask_register(void* context) {
  unsigned long* x = registers(context);
  const bool is_ecall = instruction_at(x[REG_PC]) == 0x73;
  return is_ecall && x[REG_A0 + 7] == SYS_rt_sigprocmask ? &x[REG_A0 + 1] : nullptr;
}

void take_interrupt(void*) {}

Successors successors(void* context) {
  const unsigned long* x = registers(context);
  const Word pc = x[REG_PC];
  const std::uint32_t code = instruction_at(pc);
  if (bits(code, 0, 2) != 3) return after_compressed(x, code);
  switch (bits(code, 0, 7)) {
    case 0x6f: {  // jal
      const Word offset = bits(code, 31, 1) << 20 | bits(code, 21, 10) << 1 |
                          bits(code, 20, 1) << 11 | bits(code, 12, 8) << 12;
      return {pc + sign_extended(offset, 21)};
    }
    case 0x63: {  // the conditional branches
      const Word offset = bits(code, 31, 1) << 12 | bits(code, 25, 6) << 5 | bits(code, 8, 4) << 1 |
                          bits(code, 7, 1) << 11;
      return {pc + 4, pc + sign_extended(offset, 13)};
    }
    case 0x67: return {(x[bits(code, 15, 5)] + signed_bits(code, 20, 12)) & ~Word{1}};  // jalr
    default: return {pc + 4};
  }
}

}  // namespace xtc::guest::abi
