// Small objects from the running loop's cache, or from malloc where there is none.
#pragma once

#include <cstddef>
#include <new>
#include <utility>

#include "core/scheduler/loop.hpp"

namespace xtc::core {

inline BlockCache* current_blocks() {
  return current_loop() == nullptr ? nullptr : &current_loop()->pools.blocks;
}

// Null if memory has run out.
template <class T, class... Arguments>
T* new_block(Arguments&&... arguments) {
  void* memory = BlockCache::allocate(current_blocks(), sizeof(T));
  return memory == nullptr ? nullptr : new (memory) T{std::forward<Arguments>(arguments)...};
}

template <class T>
void delete_block(T* object) {
  object->~T();
  BlockCache::release(current_blocks(), object, sizeof(T));
}

}  // namespace xtc::core
