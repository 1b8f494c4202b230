// A context as the rig plays it: nothing but a stack frame and a set of register values.
#pragma once

#include <optional>
#include <string>

#include "harness/guest/abi/convention.hpp"
#include "harness/guest/abi/fenced.hpp"
#include "harness/guest/abi/subject.hpp"

namespace xtc::guest::abi {

// The bytes of a caller's frame that are none of the switch's business.
using FrameGuard = std::array<std::uint64_t, 8>;

struct Context {
  explicit Context(std::string context_name);

  std::string name;
  Fenced memory;
  std::optional<Fenced> stack;                     // not the thread's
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
  Word guard_address = 0;
  FrameGuard guard{};
};

// The two halves of getting ready for a call: the frame, and then xtc_probe_departure.
void lay_out_frame(Context& from);
void prepare_departure(Context& from, const subject::Call& call);

void use_callee_area(const Context& fiber);

}  // namespace xtc::guest::abi
