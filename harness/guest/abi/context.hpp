// A context as the rig plays it: nothing but a stack frame and a set of register values.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/guest/abi/convention.hpp"
#include "harness/guest/abi/fenced.hpp"
#include "harness/guest/abi/subject.hpp"

namespace xtc::guest::abi {

struct Context {
  explicit Context(std::string context_name);

  std::string name;
  Fenced memory;
  std::optional<Fenced> stack;                     // not a thread's
  bool has_own_stack = false;                      // it started on one that `make` allocated
  FpSetting fp_control = convention().fp.initial;  // what it runs under; a check may change it

  Word entry = 0;
  Site entry_site{};
  std::uint64_t argument = 0;
  bool started = false;

  Word frames_end = 0;  // its frames lie below this
  Teb teb{};

  // As of its latest switch away.
  int switch_number = 0;
  Snapshot departure{};
  Word sp_on_return = 0;
  std::optional<Word> result_register_on_return;
  Word result = 0;
  // The part of its frame that is none of a callee's business.
  Word guard_address = 0;
  std::vector<Word> guard;
};

// The two halves of getting ready for a call: the frame, and then xtc_probe_departure. Registers
// that take no pattern get their values from `thread`.
void lay_out_frame(Context& from);
void prepare_departure(Context& from, const subject::Call& call, const Snapshot& thread);

// How far above its stack pointer the frame of a context's latest call was first overwritten.
std::optional<Word> damage_to_frame(const Context& context);

void use_callee_area(const Context& fiber);

}  // namespace xtc::guest::abi
