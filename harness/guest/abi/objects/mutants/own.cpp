// libxtc's `asm` substrate in the `xtc` shape, so that its objects can be judged like a user's.
#ifndef XTC_ASM_PORT_HEADER
#define XTC_ASM_PORT_HEADER "substrates/asm/x86_64/port.hpp"
#endif
#include "substrates/asm/asm.hpp"

using xtc::substrates::Asm;

extern "C" {

extern const std::size_t xtc_context_size = sizeof(Asm::Context);

void xtc_context_make(Asm::Context* context, std::byte* base, std::size_t size,
                      xtc::substrates::Entry entry, void* argument) {
  Asm::make(*context, {base, size}, entry, argument, xtc::substrates::FpControl::current());
}

void xtc_context_switch(Asm::Context* from, Asm::Context* to) { Asm::swap(*from, *to); }
}
