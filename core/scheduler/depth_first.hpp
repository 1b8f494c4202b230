// Tasks that go ahead of the run queue, so that a tree of them runs depth first.
//
// They form a stack at the front of the queue. After a slice of turns the whole stack
// goes to the back, in order. So the other tasks run, and the tree then goes on where it was.
#pragma once

#include "core/memory/handle_pool.hpp"

namespace xtc::core {

class DepthFirst {
 public:
  static constexpr Handle none{};

  // The task that is last in the stack, or none. Each task in it knows the same of what lies
  // beneath it, and sets this when it starts.
  Handle bottom = none;

  // For each task that goes ahead. True if that is the end of the slice.
  bool count_turn() { return __builtin_expect(++turns_ >= turns_in_slice, false); }
  bool is_slice_over() const { return turns_ >= turns_in_slice; }
  void begin_slice() {
    turns_ = 0;
    ++slices_;
  }

  // Now and then one task goes behind the queue instead, or a top that renews itself for ever would
  // starve the rest of its stack. That opens a second path through the tree, and so is rare.
  bool takes_turn_behind() {
    if (slices_ < slices_between_turns_behind) [[likely]] {
      return false;
    }
    slices_ = 0;
    return true;
  }

 private:
  static constexpr unsigned turns_in_slice = 256;
  static constexpr unsigned slices_between_turns_behind = 32;

  unsigned turns_ = 0;
  unsigned slices_ = 0;
};

}  // namespace xtc::core
