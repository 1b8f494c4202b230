// Stepping on x86, where the processor traps after each instruction if asked to.
#include <ucontext.h>

#include <csignal>

#include "harness/guest/abi/system/trap.hpp"

namespace xtc::guest::abi {
namespace {

constexpr greg_t trap_flag = 0x100;

greg_t& flags(void* context) {
  return static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_EFL];
}

}  // namespace

const int trap_signal = SIGTRAP;

// Steps from here on; the instructions before the function are filtered out.
void trap_from(Word) { asm volatile("int3" : : : "memory"); }

void trap_after_next_instruction(void* context) { flags(context) |= trap_flag; }

bool is_our_trap(Word) { return true; }

void withdraw_traps(void* context) {
  if (context != nullptr) flags(context) &= ~trap_flag;
}

void take_interrupt(void*) {}

}  // namespace xtc::guest::abi
