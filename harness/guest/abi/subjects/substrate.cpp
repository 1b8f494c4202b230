// One of our own substrates.
#include "harness/guest/abi/subject.hpp"
#include "harness/guest/verdict.hpp"
#include "substrates/selected.hpp"

namespace xtc::guest::abi::subject {
namespace {

using substrates::Selected;

Selected::Context& as_context(void* memory) { return *static_cast<Selected::Context*>(memory); }

// An inline switch leaves the saving to the compiler, by naming what it clobbers. Here that
// becomes a function's prologue, so a register missing from the list is one that the probe loses.
__attribute__((no_sanitize("address", "thread", "undefined"))) void swap(void* from, void* to) {
  Selected::swap(*static_cast<Selected::Context*>(from), *static_cast<Selected::Context*>(to));
}

}  // namespace

const bool owns_stacks = Selected::owns_stacks;

std::size_t context_size() { return Selected::context_size(); }
void adopt_thread(void* context) { Selected::adopt_thread(as_context(context)); }
void release_thread(void* context) { Selected::release_thread(as_context(context)); }
void destroy(void* context) { Selected::destroy(as_context(context)); }

void make(void* context, Word stack_base, std::size_t stack_size, Word entry, std::uint64_t value) {
  REQUIRE(Selected::make(as_context(context), {&at<std::byte>(stack_base), stack_size},
                         reinterpret_cast<substrates::Entry>(entry),
                         reinterpret_cast<void*>(static_cast<Word>(value)),
                         substrates::FpControl::current()));
}

Call switch_call(const Request& request) {
  return {address_of(swap), {address_of(request.from), address_of(request.to)}};
}

std::optional<Handover> receive(void*, const Snapshot& arrival, bool at_entry, std::uint64_t value,
                                Word) {
  return entry_argument(arrival, at_entry, value);
}

}  // namespace xtc::guest::abi::subject
