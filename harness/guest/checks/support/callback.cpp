#include "harness/guest/checks/support/callback.hpp"

#include <cstdlib>
#include <cstring>

namespace xtc::guest {

std::atomic<int> unfinished_bodies;

void* stash(const void* bytes, std::size_t size) {
  // Chained, so that a leak checker can reach them.
  struct alignas(std::max_align_t) Header {
    Header* next;
  };
  static std::atomic<Header*> newest;
  auto* header = static_cast<Header*>(std::malloc(sizeof(Header) + size));
  REQUIRE(header != nullptr);
  header->next = newest.exchange(header, std::memory_order_relaxed);
  return std::memcpy(header + 1, bytes, size);
}

}  // namespace xtc::guest
