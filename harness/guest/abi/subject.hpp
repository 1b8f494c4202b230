// The switch under test. Each guest links one implementation from subjects/. Nothing else in this
// folder depends on the substrate, except inlined/own_switch.cpp.
#pragma once

#include <cstdint>
#include <optional>

#include "harness/guest/abi/probe.hpp"

namespace xtc::guest::abi::subject {

enum class Shape { xtc, fcontext, ucontext };  // our own substrates count as the first

struct Traits {
  Shape shape = Shape::xtc;
  // Whether a context may run on another stack than the one that `make` is given.
  bool may_own_stacks = false;
  // The addresses of the routines, for the checks of one shape; 0 where it has no such role.
  Word get = 0;
  Word make = 0;
  Word jump = 0;
  Word ontop = 0;
};

Traits traits();

std::size_t context_size();

// Contexts arrive zeroed and 64-byte aligned.
void adopt_thread(void* context);
void release_thread(void* context);
void destroy(void* context);

// What the probe calls. For a user's switch it is the user's routine itself.
struct Call {
  Word function;
  Arguments arguments;
  std::size_t argument_count;
  bool is_variadic = false;
  Word popped = 0;                       // bytes of arguments that the callee removes
  std::optional<Word> result_address{};  // if the callee must hand it back
};

struct MakeRequest {
  void* context;
  Word stack_base;
  std::size_t stack_size;
  Word entry;
  std::uint64_t value;
};

// After the role `get`, if there is one. `finish_make` takes what the call returned.
Call make_call(const MakeRequest& request);
void finish_make(void* context, Word result);

struct Request {
  void* from;
  void* to;
  std::uint64_t value;  // for a shape that hands one over at each switch
  Word result;          // two words of the caller's frame
  Word ontop = 0;       // a function for the role of that name to run
};

Call switch_call(const Request& request);

struct Handover {
  std::uint64_t expected;
  std::uint64_t found;
};

// The value that reached an entry or a return, if this shape passes one there. `value` is the one
// given to `make` or in the Request, and `result` is from the resumed context's own Request.
std::optional<Handover> receive(void* from, const Snapshot& arrival, bool at_entry,
                                std::uint64_t value, Word result);

// `make_call`, `switch_call` and `receive` for routines with the signatures of the `xtc` shape.

inline Call plain_make(Word function, const MakeRequest& request) {
  return {function,
          {address_of(request.context), request.stack_base, request.stack_size, request.entry,
           static_cast<Word>(request.value)},
          5};
}

inline Call plain_switch(Word function, const Request& request) {
  return {function, {address_of(request.from), address_of(request.to)}, 2};
}

inline std::optional<Handover> entry_argument(const Snapshot& arrival, bool at_entry,
                                              std::uint64_t value) {
  if (!at_entry) return std::nullopt;
  return Handover{static_cast<Word>(value), arrival.arguments[0]};
}

}  // namespace xtc::guest::abi::subject
