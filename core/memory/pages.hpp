// Memory straight from the system. One file per system implements this.
#pragma once

#include <cstddef>
#include <span>

namespace xtc::core::pages {

std::size_t size();

// Zeroed memory, or null.
std::byte* map(std::size_t bytes);
void unmap(std::byte* start, std::size_t bytes);

// The same for memory that will hold stacks and their guards.
struct StackMapping {
  std::byte* start = nullptr;
  bool guards_cannot_fail = false;  // so use guard_batch, and as late as possible
};
StackMapping map_stacks(std::size_t bytes);

// Makes [start, start + guard_bytes) fault, and the stack above it usable. Never succeeds without
// a real guard.
bool guard(std::byte* start, std::size_t guard_bytes, std::size_t stack_bytes);

// The same for `count` stacks of a mapping whose guards cannot fail, from `offset` on. It also
// makes each one's top page resident.
inline constexpr std::size_t most_guards = 32;
void guard_batch(std::span<std::byte> mapping, std::size_t offset, std::size_t count,
                 std::size_t stride, std::size_t guard_bytes);

// Gives the memory back but keeps the addresses, and any guards among them.
void discard(std::byte* start, std::size_t bytes);

}  // namespace xtc::core::pages
