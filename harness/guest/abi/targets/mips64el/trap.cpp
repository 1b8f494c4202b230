// A branch and its delay slot are one step: an interrupt between them resumes at the branch.
#include <sys/syscall.h>
#include <ucontext.h>

#include <csignal>

#include "harness/guest/abi/system/trap.hpp"

namespace xtc::guest::abi {
namespace {

ucontext_t& state(void* context) { return *static_cast<ucontext_t*>(context); }
mcontext_t& machine(void* context) { return state(context).uc_mcontext; }

constexpr int v0 = 2;
constexpr int a1 = 5;
constexpr int t9 = 25;
constexpr int sp = 29;

// Those that give their distance in the low 16 bits, as of release 2.
bool is_branch(std::uint32_t code) {
  const Word opcode = bits(code, 26, 6);
  if (opcode == 1) return (bits(code, 16, 5) & 0x0c) == 0;  // bltz, bgez and their variants
  if (opcode == 17) {  // on a floating-point condition, or on an MSA vector
    const Word format = bits(code, 21, 5);
    return format == 8 || format == 11 || format == 15 || format >= 24;
  }
  return (opcode & ~Word{0x13}) == 4;  // beq, bne, blez, bgtz, and the same "likely"
}

}  // namespace

const int trap_signal = SIGTRAP;

Breakpoint breakpoint_at(Word code_pointer) { return {code_pointer, 0x0000000d, 4}; }  // break

Trapped read_trap(void* context) {
  const mcontext_t& m = machine(context);
  return {.pc = m.pc,
          .sp = m.gregs[sp],
          .signal_mask = state(context).uc_sigmask.__val,
          .entry_register = m.gregs[t9]};
}

void* new_mask_register(void* context) {
  mcontext_t& m = machine(context);
  const bool is_syscall = (at<std::uint32_t>(m.pc) & 0xfc00003f) == 0x0c;
  return is_syscall && m.gregs[v0] == SYS_rt_sigprocmask ? &m.gregs[a1] : nullptr;
}

void take_interrupt(void*) {}

Successors successors(void* context) {
  const mcontext_t& m = machine(context);
  const Word pc = m.pc;
  const std::uint32_t code = at<std::uint32_t>(pc);
  if (is_branch(code)) return {pc + 8, pc + 4 + 4 * signed_bits(code, 0, 16)};
  if ((code & 0xfc00003e) == 0x08) return {m.gregs[bits(code, 21, 5)]};                // jr, jalr
  if (bits(code, 27, 5) == 1) return {(pc + 4) >> 28 << 28 | bits(code, 0, 26) << 2};  // j, jal
  return {pc + 4};
}

}  // namespace xtc::guest::abi
