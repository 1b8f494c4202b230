// Making a context with routines that have POSIX's signatures, ours or a user's.
#pragma once

#include <ucontext.h>

#include <cstdint>

#include "substrates/substrate.hpp"

namespace xtc::substrates::posix {

// makecontext passes only ints, so a pointer travels as two.
template <class T, void (*function)(T&)>
void call_with_joined_pointer(unsigned high, unsigned low) {
  const auto address = static_cast<std::uintptr_t>(std::uint64_t{high} << 32 | low);
  function(*reinterpret_cast<T*>(address));
}

// `context` comes from getcontext. It will run start(object) on `stack`.
template <auto make_routine, class T, void (*start)(T&)>
void make(ucontext_t& context, Stack stack, T& object) {
  context.uc_stack.ss_sp = stack.base;
  context.uc_stack.ss_size = stack.size;
  context.uc_link = nullptr;
  const std::uint64_t address = reinterpret_cast<std::uintptr_t>(&object);
  make_routine(&context, reinterpret_cast<void (*)()>(call_with_joined_pointer<T, start>), 2,
               static_cast<unsigned>(address >> 32), static_cast<unsigned>(address));
}

}  // namespace xtc::substrates::posix
