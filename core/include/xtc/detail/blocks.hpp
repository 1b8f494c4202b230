// Memory from the running loop's cache of small blocks.
#pragma once

#include <xtc.h>
#include <xtc/error.hpp>

#include <cstddef>
#include <new>

namespace xtc::detail {

inline constexpr std::size_t block_alignment = alignof(std::max_align_t);

inline void* allocate_block(std::size_t size, std::size_t alignment) {
  void* block = alignment > block_alignment
                    ? ::operator new(size, std::align_val_t{alignment}, std::nothrow)
                    : xtc_block_alloc(size);
  if (block == nullptr) throw_out_of_memory();
  return block;
}

inline void free_block(void* block, std::size_t size, std::size_t alignment) noexcept {
  if (alignment > block_alignment) [[unlikely]] {
    ::operator delete(block, std::align_val_t{alignment});
  } else {
    xtc_block_free(block, size);
  }
}

// A base for objects that are made there.
struct Cached {
  static void* operator new(std::size_t size) { return allocate_block(size, block_alignment); }
  static void operator delete(void* block, std::size_t size) noexcept {
    free_block(block, size, block_alignment);
  }
  static void* operator new(std::size_t size, std::align_val_t alignment) {
    return ::operator new(size, alignment);
  }
  static void operator delete(void* block, std::align_val_t alignment) noexcept {
    ::operator delete(block, alignment);
  }
};

}  // namespace xtc::detail
