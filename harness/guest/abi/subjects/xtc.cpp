// A user's switch in the `xtc` shape.
#include "substrates/foreign/xtc.hpp"
#include "harness/guest/abi/subject.hpp"

namespace xtc::guest::abi::subject {

std::size_t context_size() { return xtc_foreign_size; }

void make(void* context, Word stack_base, std::size_t stack_size, Word entry, std::uint64_t value) {
  xtc_foreign_make(context, &at<char>(stack_base), stack_size,
                   reinterpret_cast<void (*)(void*)>(entry),
                   reinterpret_cast<void*>(static_cast<Word>(value)));
}

Call switch_call(const Request& request) {
  return {address_of(xtc_foreign_switch), {address_of(request.from), address_of(request.to)}};
}

std::optional<Handover> receive(void*, const Snapshot& arrival, bool at_entry, std::uint64_t value,
                                Word) {
  return entry_argument(arrival, at_entry, value);
}

}  // namespace xtc::guest::abi::subject
