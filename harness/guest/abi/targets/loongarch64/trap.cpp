#include <sys/syscall.h>
#include <ucontext.h>

#include <csignal>

#include "harness/guest/abi/system/trap.hpp"

namespace xtc::guest::abi {
namespace {

// The start of the kernel's sigcontext, whose members each C library names in its own way.
struct Machine {
  Word pc;
  std::array<Word, 32> r;
};

constexpr int sp = 3;
constexpr int a1 = 5;
constexpr int a7 = 11;

ucontext_t& state(void* context) { return *static_cast<ucontext_t*>(context); }
Machine& machine(void* context) { return at<Machine>(address_of(&state(context).uc_mcontext)); }

// A branch keeps the low 16 bits of its distance at bit 10, and any others at bit 0.
Word distance(std::uint32_t code, int high_bits) {
  return 4 * sign_extended(bits(code, 0, high_bits) << 16 | bits(code, 10, 16), 16 + high_bits);
}

}  // namespace

const int trap_signal = SIGTRAP;

Breakpoint breakpoint_at(Word code_pointer) { return {code_pointer, 0x002a0000, 4}; }  // break 0

Trapped read_trap(void* context) {
  return {machine(context).pc, machine(context).r[sp],
          &at<unsigned long>(address_of(&state(context).uc_sigmask))};
}

void* new_mask_register(void* context) {
  Machine& m = machine(context);
  const bool is_syscall = bits(at<std::uint32_t>(m.pc), 15, 17) == 0x56;
  return is_syscall && m.r[a7] == SYS_rt_sigprocmask ? &m.r[a1] : nullptr;
}

void take_interrupt(void*) {}

Successors successors(void* context) {
  const Machine& m = machine(context);
  const std::uint32_t code = at<std::uint32_t>(m.pc);
  const Word opcode = bits(code, 26, 6);
  if (opcode < 0x10 || opcode > 0x1b) return {m.pc + 4};
  if (opcode <= 0x12) return {m.pc + 4, m.pc + distance(code, 5)};  // beqz, bnez, bceqz, bcnez
  if (opcode == 0x13) return {m.r[bits(code, 5, 5)] + distance(code, 0)};  // jirl
  if (opcode <= 0x15) return {m.pc + distance(code, 10)};                  // b, bl
  return {m.pc + 4, m.pc + distance(code, 0)};  // those that compare two registers
}

}  // namespace xtc::guest::abi
