// A message: a header, and its bytes right behind it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>

#include "core/base/copy.hpp"
#include "core/scheduler/blocks.hpp"

namespace xtc::core {

struct alignas(std::max_align_t) Message {
  Message* next = nullptr;
  std::size_t size = 0;

  // Null if memory has run out.
  [[gnu::always_inline]] static Message* copy_of(const void* bytes, std::size_t size) {
    if (size > PTRDIFF_MAX - sizeof(Message)) return nullptr;
    void* memory = BlockCache::allocate(current_blocks(), sizeof(Message) + size);
    if (memory == nullptr) return nullptr;
    auto* message = new (memory) Message;
    message->size = size;
    if (is_small_copy(size)) [[likely]] {
      copy_small(message->data(), bytes, size);
    } else if (size != 0) {
      std::memcpy(message->data(), bytes, size);
    }
    return message;
  }

  static Message* from_data(void* data) { return static_cast<Message*>(data) - 1; }
  void* data() { return this + 1; }

  struct Free {
    void operator()(Message* message) const {
      BlockCache::release(current_blocks(), message, sizeof(Message) + message->size);
    }
  };
};

using OwnedMessage = std::unique_ptr<Message, Message::Free>;

}  // namespace xtc::core
