// Follows one call, instruction by instruction, to the context that it switches to. That shows a
// new context's entry, and keeps a planted floating-point setting from reaching the program's code.
#pragma once

#include "harness/host/watch/calls.hpp"

namespace xtc::host::watch {

class Trace {
 public:
  // At the routine's first instruction, with the patterns planted.
  Trace(Cpu& cpu, Calls& calls, Findings& findings, Departure& departure);

  // After each instruction. Returns whether to go on.
  bool step(const Image& image, bool at_routine);
  // Before the thread runs freely, unless the call has ended in a watched return.
  void abandon();
  // Whether it has gone to another stack, and is still in the function that did so.
  bool is_in_bare_switch() const { return mover_ != 0 && !landing_sp_; }

 private:
  bool is_outside_routine(const Image& image, Word pc) const;
  bool follow_entry(Word pc, Word sp, bool at_routine);
  bool is_direct_x86_call(Word pc) const;
  void judge_entry(Word sp);

  Cpu& cpu_;
  Calls& calls_;
  Findings& findings_;
  Departure& departure_;
  Word pc_;  // before the latest instruction
  Word sp_;
  int steps_ = 0;
  Word mover_ = 0;                  // the instruction that went to another stack
  bool surely_moved_ = false;       // or it may have made a large frame
  std::optional<Word> landing_sp_;  // where the routine was left
};

}  // namespace xtc::host::watch
