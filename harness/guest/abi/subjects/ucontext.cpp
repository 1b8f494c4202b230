// A user's switch, or the C library's, in the `ucontext` shape.
#include "substrates/foreign/ucontext.hpp"
#include "harness/guest/abi/subject.hpp"

namespace xtc::guest::abi::subject {

std::size_t context_size() { return sizeof(ucontext_t); }

void make(void* context, Word stack_base, std::size_t stack_size, Word entry, std::uint64_t value) {
  auto* made = static_cast<ucontext_t*>(context);
  xtc_foreign_get(made);
  made->uc_stack.ss_sp = &at<char>(stack_base);
  made->uc_stack.ss_size = stack_size;
  made->uc_link = nullptr;
  xtc_foreign_make(made, reinterpret_cast<void (*)()>(entry), 2, static_cast<int>(value >> 32),
                   static_cast<int>(value));
}

Call switch_call(const Request& request) {
  return {address_of(xtc_foreign_switch), {address_of(request.from), address_of(request.to)}};
}

std::optional<Handover> receive(void*, const Snapshot& arrival, bool at_entry, std::uint64_t value,
                                Word) {
  if (!at_entry) return std::nullopt;
  const std::uint64_t high = static_cast<std::uint32_t>(arrival.arguments[0]);
  return Handover{value, high << 32 | static_cast<std::uint32_t>(arrival.arguments[1])};
}

}  // namespace xtc::guest::abi::subject
