// The objects of <xtc_sync.h> live in their callers' memory, where all zeroes is a fresh one.
#pragma once

#include <type_traits>

namespace xtc::core {

// Null stays null.
template <class Object, class Opaque>
Object* object_in(Opaque* opaque) {
  static_assert(sizeof(Object) <= sizeof(Opaque) && alignof(Object) <= alignof(Opaque));
  static_assert(std::is_trivially_destructible_v<Object>);
  return reinterpret_cast<Object*>(opaque);
}

}  // namespace xtc::core
