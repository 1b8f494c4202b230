// A user's switch, or the C library's, in the `ucontext` shape.
#include "substrates/foreign/ucontext.hpp"
#include "harness/guest/abi/subject.hpp"

namespace xtc::guest::abi::subject {

Traits traits() {
  return {.shape = Shape::ucontext,
          .get = address_of(xtc_foreign_get),
          .make = address_of(xtc_foreign_make),
          .jump = address_of(xtc_foreign_switch)};
}

std::size_t context_size() { return sizeof(ucontext_t); }

void destroy(void*) {}

Call make_call(const MakeRequest& request) {
  auto* made = static_cast<ucontext_t*>(request.context);
  made->uc_stack.ss_sp = &at<char>(request.stack_base);
  made->uc_stack.ss_size = request.stack_size;
  made->uc_link = nullptr;
  const auto as_int = [](std::uint64_t bits) { return static_cast<Word>(static_cast<int>(bits)); };
  return {.function = address_of(xtc_foreign_make),
          .arguments = {address_of(made), request.entry, 2, as_int(request.value >> 32),
                        as_int(request.value)},
          .argument_count = 5,
          .is_variadic = true};
}

void finish_make(void*, Word) {}

Call switch_call(const Request& request) {
  return plain_switch(address_of(xtc_foreign_switch), request);
}

std::optional<Handover> receive(void*, const Snapshot& arrival, bool at_entry, std::uint64_t value,
                                Word) {
  if (!at_entry) return std::nullopt;
  const std::uint64_t high = static_cast<std::uint32_t>(arrival.arguments[0]);
  return Handover{value, high << 32 | static_cast<std::uint32_t>(arrival.arguments[1])};
}

}  // namespace xtc::guest::abi::subject
