// Stepping where there is no trap flag: a breakpoint on each instruction that can come next.
// Unlike a timer, it reaches every instruction on every run, under QEMU and on hardware alike.
#include <sys/mman.h>
#include <unistd.h>

#include "harness/guest/abi/system/trap.hpp"

namespace xtc::guest::abi {
namespace {

// Each holds the instruction that it displaced. The switch may call the C library, so nothing
// here does while one is planted.
std::array<Breakpoint, std::tuple_size_v<Successors>> planted;

void exchange(Breakpoint& breakpoint) {
  const std::uint32_t incoming = breakpoint.instruction;
  if (breakpoint.size == 2) {
    breakpoint.instruction = at<std::uint16_t>(breakpoint.address);
    at<std::uint16_t>(breakpoint.address) = incoming;
  } else {
    breakpoint.instruction = at<std::uint32_t>(breakpoint.address);
    at<std::uint32_t>(breakpoint.address) = incoming;
  }
  char* code = &at<char>(breakpoint.address);
  __builtin___clear_cache(code, code + breakpoint.size);
}

// Fails for a wild address, where the switch is about to crash anyway.
bool make_writable(Word address) {
  static const auto page_size = static_cast<Word>(sysconf(_SC_PAGESIZE));
  return mprotect(&at<char>(address & -page_size), page_size, PROT_READ | PROT_WRITE | PROT_EXEC) ==
         0;
}

void plant(Successors targets) {
  if (targets[1] == targets[0]) targets[1] = 0;
  for (Word& target : targets) {
    if (target != 0 && !make_writable(target)) target = 0;
  }
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (targets[i] == 0) continue;
    planted[i] = breakpoint_at(targets[i]);
    exchange(planted[i]);
  }
}

}  // namespace

void trap_from(Word function) {
  // Arm's breakpoint_at needs the bit that first_instruction takes away.
  plant({first_instruction(function) | (function & 1)});
}

void trap_after_next_instruction(void* context) { plant(successors(context)); }

bool is_our_trap(Word pc) {
  return pc != 0 && (pc == planted[0].address || pc == planted[1].address);
}

void withdraw_traps(void*) {
  for (Breakpoint& breakpoint : planted) {
    if (breakpoint.address != 0) exchange(breakpoint);
    breakpoint = {};
  }
}

}  // namespace xtc::guest::abi
