// Small blocks from malloc, kept by size for the next message, closure or coroutine frame.
#pragma once

#include <array>
#include <cstddef>
#include <cstdlib>
#include <utility>

#include "core/base/sanitizers.hpp"

namespace xtc::core {

class BlockCache {
 public:
  BlockCache() = default;
  BlockCache(const BlockCache&) = delete;
  BlockCache& operator=(const BlockCache&) = delete;
  ~BlockCache() {
    for (Block* block : free_) {
      while (block != nullptr) std::free(std::exchange(block, block->next));
    }
  }

  // `cache` may be null, and a block may be given to another cache than the one it came from.
  static void* allocate(BlockCache* cache, std::size_t size) {
    if (size > largest) [[unlikely]] {
      return std::malloc(size);
    }
    const std::size_t size_class = class_of(size);
    Block* block = cache == nullptr ? nullptr : cache->free_[size_class];
    if (block == nullptr) [[unlikely]] {
      return std::malloc(bytes_of(size_class));
    }
    cache->free_[size_class] = block->next;
    cache->room_ += bytes_of(size_class);
    return block;
  }

  static void release(BlockCache* cache, void* memory, std::size_t size) {
    const std::size_t size_class = class_of(size);
    if (size > largest || cache == nullptr || cache->room_ < bytes_of(size_class)) [[unlikely]] {
      std::free(memory);
      return;
    }
    cache->room_ -= bytes_of(size_class);
    auto* block = static_cast<Block*>(memory);
    block->next = std::exchange(cache->free_[size_class], block);
  }

 private:
  struct Block {
    Block* next;
  };

  // The classes are the sizes that glibc's malloc gives without waste.
  static constexpr std::size_t class_of(std::size_t size) { return (size + 7) / 16; }
  static constexpr std::size_t bytes_of(std::size_t size_class) { return size_class * 16 + 8; }
  static constexpr std::size_t classes = 64;
  static constexpr std::size_t largest = (classes - 1) * 16 + 8;

  // A cache would hide a use after free from the sanitizers.
  std::size_t room_ = sanitizers::any() ? 0 : 512 << 10;
  std::array<Block*, classes> free_{};
};

}  // namespace xtc::core
