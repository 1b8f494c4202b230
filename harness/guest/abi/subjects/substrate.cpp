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

void make(void* context, std::byte* base, std::size_t size, substrates::Entry entry, void* value) {
  REQUIRE(Selected::make(as_context(context), {base, size}, entry, value,
                         substrates::FpControl::current()));
}

}  // namespace

Traits traits() { return {.may_own_stacks = Selected::owns_stacks}; }

std::size_t context_size() { return Selected::context_size(); }
void adopt_thread(void* context) { Selected::adopt_thread(as_context(context)); }
void release_thread(void* context) { Selected::release_thread(as_context(context)); }
void destroy(void* context) { Selected::destroy(as_context(context)); }

Call make_call(const MakeRequest& request) { return plain_make(address_of(make), request); }
void finish_make(void*, Word) {}

Call switch_call(const Request& request) { return plain_switch(address_of(swap), request); }

std::optional<Handover> receive(void*, const Snapshot& arrival, bool at_entry, std::uint64_t value,
                                Word) {
  return entry_argument(arrival, at_entry, value);
}

}  // namespace xtc::guest::abi::subject
