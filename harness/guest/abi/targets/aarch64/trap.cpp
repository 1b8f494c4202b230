#include <sys/syscall.h>
#include <ucontext.h>

#include <csignal>

#include "harness/guest/abi/system/trap.hpp"

namespace xtc::guest::abi {
namespace {

ucontext_t& state(void* context) { return *static_cast<ucontext_t*>(context); }
mcontext_t& machine(void* context) { return state(context).uc_mcontext; }

constexpr Word without_authentication_code = (Word{1} << 48) - 1;

}  // namespace

const int trap_signal = SIGTRAP;

Breakpoint breakpoint_at(Word code_pointer) { return {code_pointer, 0xd4200000, 4}; }  // brk #0

Trapped read_trap(void* context) {
  return {machine(context).pc, machine(context).sp, state(context).uc_sigmask.__val};
}

void* new_mask_register(void* context) {
  mcontext_t& m = machine(context);
  const bool calls = at<std::uint32_t>(m.pc) == 0xd4000001 && m.regs[8] == SYS_rt_sigprocmask;
  return calls ? &m.regs[1] : nullptr;
}

void take_interrupt(void*) {}

Successors successors(void* context) {
  const Word pc = machine(context).pc;
  const std::uint32_t code = at<std::uint32_t>(pc);
  if ((code & 0x7c000000) == 0x14000000) return {pc + 4 * signed_bits(code, 0, 26)};  // b, bl
  if ((code & 0xff000000) == 0x54000000 || (code & 0x7e000000) == 0x34000000) {
    return {pc + 4, pc + 4 * signed_bits(code, 5, 19)};  // b.cond, cbz, cbnz
  }
  if ((code & 0x7e000000) == 0x36000000) {
    return {pc + 4, pc + 4 * signed_bits(code, 5, 14)};  // tbz, tbnz
  }
  if ((code & 0xfe000000) == 0xd6000000) {  // br, blr, ret; retaa and retab name register 31
    const Word through = bits(code, 5, 5);
    return {machine(context).regs[through == 31 ? 30 : through] & without_authentication_code};
  }
  return {pc + 4};
}

}  // namespace xtc::guest::abi
