#include <windows.h>

#include "core/memory/pages.hpp"

namespace xtc::core::pages {
namespace {

std::byte* allocate(void* start, std::size_t bytes, DWORD type) {
  return static_cast<std::byte*>(VirtualAlloc(start, bytes, type, PAGE_READWRITE));
}

}  // namespace

std::size_t size() { return 4096; }

std::byte* map(std::size_t bytes) { return allocate(nullptr, bytes, MEM_RESERVE | MEM_COMMIT); }

void unmap(std::byte* start, std::size_t) { VirtualFree(start, 0, MEM_RELEASE); }

StackMapping map_stacks(std::size_t bytes) { return {allocate(nullptr, bytes, MEM_RESERVE)}; }

// Windows runs an exception handler on the stack that faulted, and its compilers probe every page.
// So the guard's top page trips once, the half below it is room for the handler, and the rest is
// never committed.
bool guard(std::byte* start, std::size_t guard_bytes, std::size_t stack_bytes) {
  const std::size_t room = guard_bytes / 2;
  DWORD before = 0;
  return allocate(start + room, room + stack_bytes, MEM_COMMIT) != nullptr &&
         VirtualProtect(start + guard_bytes - size(), size(), PAGE_READWRITE | PAGE_GUARD, &before);
}

void guard_batch(std::span<std::byte>, std::size_t, std::size_t, std::size_t, std::size_t) {}

void discard(std::byte* start, std::size_t bytes) { allocate(start, bytes, MEM_RESET); }

}  // namespace xtc::core::pages
