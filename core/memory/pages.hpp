// Memory straight from the system. One file per system implements this.
#pragma once

#include <cstddef>

namespace xtc::core::pages {

std::size_t size();

// Zeroed memory, or null.
std::byte* map(std::size_t bytes);
void unmap(std::byte* start, std::size_t bytes);

// The same for memory that will hold stacks and their guards.
std::byte* map_stacks(std::size_t bytes);

// Makes [start, start + guard_bytes) fault, and the stack above it usable. Never succeeds without
// a real guard.
bool guard(std::byte* start, std::size_t guard_bytes, std::size_t stack_bytes);

// Gives the memory back but keeps the addresses, and any guards among them.
void discard(std::byte* start, std::size_t bytes);

}  // namespace xtc::core::pages
