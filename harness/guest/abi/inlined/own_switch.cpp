// Inlines one of our own substrates into callers.h.
#include "harness/guest/abi/inlined/interface.h"
#include "harness/guest/abi/objects/facts.hpp"
#include "substrates/selected.hpp"

namespace {

using xtc::substrates::Selected;

[[gnu::always_inline]] inline Selected::Context& as_context(void* memory) {
  return *static_cast<Selected::Context*>(memory);
}

xtci_word xtci_context_bytes() { return Selected::context_size(); }

void xtci_adopt_thread(void* context) { Selected::adopt_thread(as_context(context)); }

void xtci_make_context(void* context, void* stack, xtci_word size) {
  Selected::make(as_context(context), {static_cast<std::byte*>(stack), size}, XTC_SHARED(entry),
                 nullptr, xtc::substrates::FpControl::current());
}

}  // namespace

#define XTC_INLINED_SWITCH(from, to) Selected::swap(as_context(from), as_context(to))
#include "harness/guest/abi/inlined/callers.h"

const xtc::protocol::ObjectFact xtc_object_facts[] = {
    {xtc::protocol::Topic::inlined, "", reinterpret_cast<xtci_word>(&xtc_inlined), 0, 0}, {}};
