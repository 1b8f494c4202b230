// Judges each call that the user's compiled code makes inside a switch, if stacks are switched
// before it returns. A function that saves a register for its own use would otherwise hide from the
// probe that the routine beneath it loses that register.
//
// One tour is stepped to find those calls. In a second, each gets a pattern in every callee-saved
// register, and its caller gets the real values back afterwards.
#pragma once

#include <string>
#include <vector>

#include "harness/guest/abi/convention.hpp"
#include "harness/guest/abi/glue/compiled_code.hpp"

namespace xtc::guest::abi {

struct InnerLoss {
  const Register* in;
  const CodeMark* call;
  std::vector<unsigned char> expected;
  std::vector<unsigned char> found;
};

struct InnerCalls {
  std::vector<InnerLoss> losses;
  std::string obstacle;  // why there may be more
};

InnerCalls watch_inner_calls();

}  // namespace xtc::guest::abi
