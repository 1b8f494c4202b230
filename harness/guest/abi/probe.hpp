// The probe: standalone assembly (targets/probe.inc) that stands on both sides of a switch.
//
//      driver (C++, thread's stack)          a context (no compiled code)
//      xtc_probe_run() ------------------->  load the departure; call the switch
//                                                        |
//                                            another context's return site, or an entry
//      <-----------------------------------  store the arrival; load the driver
//
// The way back trusts no register, not even the stack pointer. So whatever a switch loses is
// reported instead of being run into, and one plain C++ loop can play any number of contexts.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "harness/guest/abi/snapshot_layout.h"
#include "harness/rules/convention.hpp"

namespace xtc::guest::abi {

using namespace rules;

template <class T>
Word address_of(T* pointer) {
  return reinterpret_cast<Word>(pointer);
}

// Two of each, so that resuming at another context's address shows. On arm, 1 is Thumb code.
enum class Site : Word {
  return_0 = SITE_RETURN_0,
  return_1 = SITE_RETURN_1,
  entry_0 = SITE_ENTRY_0,
  entry_1 = SITE_ENTRY_1,
  fault = SITE_FAULT,
};

using Arguments = std::array<Word, 5>;

struct Teb {
  Word exception_list;
  Word stack_base;
  Word stack_limit;
  Word deallocation_stack;
};

// A probe fills in only what its target has.
struct alignas(16) Snapshot {
  Site site;            // which one calls, or was reached
  Word pc;              // the function to call; for the driver, where to return
  Word sp;              // the register, with any bias; on departure, before the call instruction
  Arguments arguments;  // on arrival, only the first two
  std::array<Word, 2> results;
  FpSetting fp_control;  // on departure, the probe leaves here what the hardware took
  Word direction_flag;
  Word x87_in_use;
  Word entry_register;
  Word has_outer_window;
  Teb teb;
  std::array<unsigned char, 528> registers;  // as Convention::registers lays them out
};

static_assert(offsetof(Snapshot, site) == SNAPSHOT_SITE && offsetof(Snapshot, pc) == SNAPSHOT_PC &&
              offsetof(Snapshot, sp) == SNAPSHOT_SP &&
              offsetof(Snapshot, arguments) == SNAPSHOT_ARGUMENT(0) &&
              offsetof(Snapshot, results) == SNAPSHOT_RESULT(0) &&
              offsetof(Snapshot, fp_control) == SNAPSHOT_FP_CONTROL(0) &&
              offsetof(Snapshot, direction_flag) == SNAPSHOT_DIRECTION_FLAG &&
              offsetof(Snapshot, x87_in_use) == SNAPSHOT_X87_IN_USE &&
              offsetof(Snapshot, entry_register) == SNAPSHOT_ENTRY_REGISTER &&
              offsetof(Snapshot, has_outer_window) == SNAPSHOT_HAS_OUTER_WINDOW &&
              offsetof(Snapshot, teb) == SNAPSHOT_TEB(0) &&
              offsetof(Snapshot, registers) == SNAPSHOT_REGISTERS);

extern "C" {
extern Snapshot xtc_probe_driver;
extern Snapshot xtc_probe_departure;
extern Snapshot xtc_probe_arrival;

// Fills xtc_probe_driver and nothing more.
void xtc_probe_capture();
void xtc_probe_run();

// Arrivals. Calling one, from any stack, makes xtc_probe_run return.
void xtc_probe_entry_0();
void xtc_probe_entry_1();
[[noreturn]] void xtc_probe_fault();

extern const bool xtc_probe_has_vectors;  // on POWER, where only some processors do

extern const char xtc_probe_begin[];
extern const char xtc_probe_end[];
}

inline Word first_instruction(Word function) {
#ifdef __arm__
  return function & ~Word{1};  // the bit that says Thumb
#elif _CALL_ELF == 1
  return function == 0 ? 0 : at<Word>(function);  // from its descriptor
#else
  return function;
#endif
}

inline bool is_in_probe(Word pc) {
  return pc >= address_of(xtc_probe_begin) && pc < address_of(xtc_probe_end);
}

}  // namespace xtc::guest::abi
