// Single-stepping on Linux, from inside the process. `context` is a handler's third argument.
#pragma once

#include <unwind.h>

#include <array>
#include <cstdint>
#include <optional>

#include "harness/guest/abi/probe.hpp"

namespace xtc::guest::abi {

// One per target, in its trap.cpp.

extern const int trap_signal;

struct Trapped {
  Word pc;
  Word sp;
  unsigned long* signal_mask;  // its first word
  Word frame = 0;              // where the saved registers begin, if that is below the context
  std::optional<Word> entry_register{};  // if it is owed a function's own address
};

// Leaves the context ready to resume at the instruction that the trap stood for.
Trapped read_trap(void* context);

// If the next instruction is the system call rt_sigprocmask, the register with its second argument.
void* new_mask_register(void* context);

// Writes to the interrupted stack what the kernel does when it takes an interrupt.
void take_interrupt(void* context);

// POWER only, where libgcc cannot follow QEMU's way back from a handler: _Unwind_Backtrace, as if
// that way had the unwind information which Linux gives it.
void walk_from_context(void* context, _Unwind_Trace_Fn visit, void* argument);

// Two ways to stop at the next instruction: trap_flag.cpp and breakpoints.cpp.

void trap_from(Word function);
void trap_after_next_instruction(void* context);
bool is_our_trap(Word pc);
// `context` is null outside a handler.
void withdraw_traps(void* context);

// What breakpoints.cpp needs of a target.

struct Breakpoint {
  Word address;
  std::uint32_t instruction;
  std::size_t size;  // 2 or 4
};

Breakpoint breakpoint_at(Word code_pointer);

// Where the next instruction may lead, padded with zeros. Conditions are not evaluated.
using Successors = std::array<Word, 2>;
Successors successors(void* context);

// Bits `low` to `low + width - 1` of an instruction.
constexpr Word bits(std::uint32_t instruction, int low, int width) {
  return instruction >> low & ((Word{1} << width) - 1);
}

constexpr Word sign_extended(Word value, int width) {
  const Word sign = Word{1} << (width - 1);
  return (value ^ sign) - sign;
}

constexpr Word signed_bits(std::uint32_t instruction, int low, int width) {
  return sign_extended(bits(instruction, low, width), width);
}

}  // namespace xtc::guest::abi
