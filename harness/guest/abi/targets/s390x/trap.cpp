#include <sys/syscall.h>
#include <ucontext.h>

#include <csignal>

#include "harness/guest/abi/system/trap.hpp"

namespace xtc::guest::abi {
namespace {

ucontext_t& state(void* context) { return *static_cast<ucontext_t*>(context); }
mcontext_t& machine(void* context) { return state(context).uc_mcontext; }

// The first two bits of an instruction give its length.
Word length(Word opcode) { return opcode < 0x40 ? 2 : opcode < 0xc0 ? 4 : 6; }

// brxhg, brxlg, and the compare-and-branch-relative family.
bool is_relative_compare(Word last_byte) {
  return last_byte == 0x44 || last_byte == 0x45 || last_byte == 0x64 || last_byte == 0x65 ||
         last_byte == 0x76 || last_byte == 0x77 || (last_byte >= 0x7c && last_byte <= 0x7f);
}

}  // namespace

const int trap_signal = SIGILL;

Breakpoint breakpoint_at(Word code_pointer) { return {code_pointer, 0x0000, 2}; }

Trapped read_trap(void* context) {
  mcontext_t& m = machine(context);
  m.psw.addr -= 2;  // it points past an illegal instruction
  return {m.psw.addr, m.gregs[15], state(context).uc_sigmask.__val};
}

void* new_mask_register(void* context) {
  mcontext_t& m = machine(context);
  const std::uint32_t code = at<std::uint16_t>(m.psw.addr);
  const Word number = bits(code, 0, 8) != 0 ? bits(code, 0, 8) : m.gregs[1];
  return bits(code, 8, 8) == 0x0a && number == SYS_rt_sigprocmask ? &m.gregs[3] : nullptr;
}

void take_interrupt(void*) {}

Successors successors(void* context) {
  const mcontext_t& m = machine(context);
  const Word pc = m.psw.addr;
  const std::uint32_t head = at<std::uint16_t>(pc);
  const Word opcode = bits(head, 8, 8);
  const Word mask = bits(head, 4, 4);
  const Word low = bits(head, 0, 4);
  const Word next = pc + length(opcode);
  const Word not_taken = mask == 15 ? 0 : next;
  const auto near = [&] { return pc + 2 * sign_extended(at<std::uint16_t>(pc + 2), 16); };
  const auto far = [&] { return pc + 2 * sign_extended(at<std::uint32_t>(pc + 2), 32); };
  const auto indexed = [&] {
    const std::uint32_t operand = at<std::uint16_t>(pc + 2);
    const Word base = bits(operand, 12, 4);
    return (low != 0 ? m.gregs[low] : 0) + (base != 0 ? m.gregs[base] : 0) + bits(operand, 0, 12);
  };

  if (opcode == 0x07 && mask != 0 && low != 0) return {m.gregs[low], not_taken};  // bcr
  if (opcode == 0x0d && low != 0) return {m.gregs[low]};                          // basr
  if (opcode == 0x47 && mask != 0) return {indexed(), not_taken};                 // bc
  if (opcode == 0x4d) return {indexed()};                                         // bas
  if (opcode == 0xa7 && low == 4 && mask != 0) return {near(), not_taken};        // brc
  if (opcode == 0xa7 && low == 5) return {near()};                                // bras
  if (opcode == 0xa7 && (low == 6 || low == 7)) return {near(), next};            // brct, brctg
  if (opcode == 0xc0 && low == 4 && mask != 0) return {far(), not_taken};         // brcl
  if (opcode == 0xc0 && low == 5) return {far()};                                 // brasl
  if (opcode == 0x84 || opcode == 0x85) return {near(), next};                    // brxh, brxle
  if (opcode == 0xec && is_relative_compare(at<unsigned char>(pc + 5))) return {near(), next};
  return {next};
}

}  // namespace xtc::guest::abi
