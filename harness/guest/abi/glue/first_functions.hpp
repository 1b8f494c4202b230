// Finds the first compiled function on each new stack, in `make` as in a switch.
#pragma once

#include <functional>

#include "harness/guest/abi/context.hpp"
#include "harness/guest/abi/glue/compiled_code.hpp"
#include "harness/guest/abi/glue/register_map.hpp"
#include "harness/guest/abi/system/system.hpp"

namespace xtc::guest::abi {

struct FirstFunction {
  const CodeMark* code;
  Step step;
  RegisterValues registers{};  // if there is a map
};

using FirstFunctionVisitor = std::function<void(const FirstFunction& first, const Context& fiber)>;

// Makes one fiber, switches to it and back, and visits each function found. False if there is none.
// A switch that goes astray is not reported here: a plain tour says why, or else abi/signal does.
bool visit_first_functions(const RegisterMap* map, const FirstFunctionVisitor& visit);

}  // namespace xtc::guest::abi
