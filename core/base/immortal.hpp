// An object of the process that is made on first use and never destroyed: other threads, and the
// destructors of static objects, may still call the library while the program exits.
#pragma once

#include <cstddef>
#include <new>

namespace xtc::core {

template <class T>
T& immortal() {
  alignas(T) static std::byte memory[sizeof(T)];
  static T* const object = new (memory) T;
  return *object;
}

}  // namespace xtc::core
