// A processor's control-flow protection. No runner enforces it, so the checks read the instructions
// that a switch executes, and apply the hardware's rules themselves.
#pragma once

#include <cstdint>

#include "harness/guest/abi/probe.hpp"

namespace xtc::guest::abi {

// What a branch needs where it lands.
enum class Pad {
  none,
  call,    // what every compiled function begins with
  jump,    // another kind
  either,  // one or the other
};

// One bit for each register that holds an address from memory, not yet authenticated.
using Unchecked = std::uint32_t;

struct Protection {
  const char* landing_pads;  // the names of its features
  const char* shadow_stack;
  const char* pad_advice;
  const char* shadow_stack_instruction;

  Pad (*pad_needed_by)(Word branch);
  bool (*has_pad)(Word target, Pad needed);
  // Where the instruction at `pc` will return to, if it is a call. It has just run, and left `sp`.
  Word (*return_address)(Word pc, Word sp);
  // Whether any instruction in the range could switch shadow stacks.
  bool (*can_switch_shadow_stack)(Word begin, Word end);
  // Follows the instruction at `pc`. Null where return addresses are not signed.
  bool (*returns_unchecked)(Word pc, Unchecked& registers) = nullptr;
};

// Null on a target that has none.
const Protection* protection();

constexpr const char* no_such_hazard = "this target has no such hazard";

}  // namespace xtc::guest::abi
