// A user's switch in the `xtc` shape.
#include "substrates/foreign/xtc.hpp"
#include "harness/guest/abi/subject.hpp"

namespace xtc::guest::abi::subject {

Traits traits() { return {.may_own_stacks = substrates::ForeignXtc::has_destroy()}; }

std::size_t context_size() { return xtc_foreign_size; }

void destroy(void* context) {
  substrates::ForeignXtc::destroy(*static_cast<substrates::ForeignXtc::Context*>(context));
}

Call make_call(const MakeRequest& request) {
  return plain_make(address_of(xtc_foreign_make), request);
}

void finish_make(void*, Word) {}

Call switch_call(const Request& request) {
  return plain_switch(address_of(xtc_foreign_switch), request);
}

std::optional<Handover> receive(void*, const Snapshot& arrival, bool at_entry, std::uint64_t value,
                                Word) {
  return entry_argument(arrival, at_entry, value);
}

}  // namespace xtc::guest::abi::subject
