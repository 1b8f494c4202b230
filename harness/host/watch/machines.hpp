// What `watch` must know of a target beyond its convention: one row each.
#pragma once

#include <gelf.h>

#include <bit>

#include "harness/host/selection/targets.hpp"
#include "harness/rules/convention.hpp"

namespace xtc::host::watch {

using rules::Word;

// {"s", "r", 23} says that the convention's s1 is the stub's r24, or the low part of it.
struct Alias {
  std::string ours;  // a prefix, or a whole name
  std::string theirs;
  int offset = 0;
};

// Registers have the names that the debugging stub gives them.
struct Machine {
  const char* target;
  const rules::Convention& (*convention)();
  int elf_machine;
  std::size_t word_size = 8;
  std::endian order = std::endian::little;

  const char* pc = "pc";
  const char* sp = "sp";
  const char* link = nullptr;  // holds the return address; null where a call pushes it
  Words fp_control;            // one for each word of an FpSetting
  std::vector<Alias> aliases{};
  // Matches a line of objdump's that loads the stack pointer, other than a function's epilogue.
  const char* loads_sp;

  Words emulator_flags{};  // after the target's usual ones
  // For a stub that does not describe itself: "NAME:BYTES" or "PREFIX:BYTES:COUNT", in order.
  const char* layout = nullptr;
  Word mode_bits = 0;      // of a code address, that choose the instruction set
  Word return_offset = 0;  // from the link register to where the call returns
  const char* next_pc = nullptr;
  const char* thread_pointer = nullptr;  // if the convention does not list it
  const char* flags = nullptr;           // has x86's direction flag
  const char* unplanted = nullptr;       // callee-saved, but in use during the call: only compared
  const char* all_ones = nullptr;        // set by Linux when a program starts, and not by QEMU
  const char* unwind_hook = nullptr;     // where to stop a throw, if not at its start
};

// Null if `watch` has no row for it.
const Machine* machine_of(const GElf_Ehdr& header);
const Machine* machine_of(const Target& target);

}  // namespace xtc::host::watch
