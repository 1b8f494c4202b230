// The switch under test. Each guest links one file of subjects/, and nothing else in this folder
// depends on the substrate.
#pragma once

#include <cstdint>
#include <optional>

#include "harness/guest/abi/probe.hpp"

namespace xtc::guest::abi::subject {

// Where the system allocates the stacks, `make` reads only the size.
extern const bool owns_stacks;

std::size_t context_size();

// Contexts arrive zeroed and 64-byte aligned.
void adopt_thread(void* context);
void release_thread(void* context);
void make(void* context, Word stack_base, std::size_t stack_size, Word entry, std::uint64_t value);
void destroy(void* context);

struct Request {
  void* from;
  void* to;
  std::uint64_t value;  // for a shape that hands one over at each switch
  Word result;          // two words of the caller's frame
};

// What the probe calls. For a user's switch it is the user's routine itself.
struct Call {
  Word function;
  std::array<Word, 3> arguments;
  Word popped = 0;                       // bytes of arguments that the callee removes
  std::optional<Word> result_address{};  // if the callee must hand it back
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

// `receive` for a switch that hands over nothing but an entry function's one pointer.
inline std::optional<Handover> entry_argument(const Snapshot& arrival, bool at_entry,
                                              std::uint64_t value) {
  if (!at_entry) return std::nullopt;
  return Handover{static_cast<Word>(value), arrival.arguments[0]};
}

}  // namespace xtc::guest::abi::subject
