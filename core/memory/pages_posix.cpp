#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

#include "core/memory/pages.hpp"
#include "core/memory/valgrind.hpp"

namespace xtc::core::pages {
namespace {

std::byte* map_with(std::size_t bytes, int flags) {
  void* start =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  return start == MAP_FAILED ? nullptr : static_cast<std::byte*>(start);
}

#ifdef __linux__
// MADV_GUARD_INSTALL, from Linux 6.13: a guard in the page tables, which costs no mapping.
bool install_guard_region(std::byte* start, std::size_t bytes) {
  return madvise(start, bytes, 102) == 0;
}

// QEMU accepts any advice and does nothing, so only a fault proves a guard. The kernel takes the
// fault for us when it reads the page as a path.
bool guard_regions_work() {
  if (valgrind::running()) return false;  // which would read the page itself
  std::byte* page = map(size());
  if (page == nullptr) return false;
  const bool faults = install_guard_region(page, size()) &&
                      access(reinterpret_cast<const char*>(page), F_OK) != 0 && errno == EFAULT;
  unmap(page, size());
  return faults;
}
#endif

}  // namespace

std::size_t size() {
  static const auto bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  return bytes;
}

std::byte* map(std::size_t bytes) { return map_with(bytes, 0); }

void unmap(std::byte* start, std::size_t bytes) { munmap(start, bytes); }

std::byte* map_stacks(std::size_t bytes) {
#ifdef __linux__
  std::byte* start = map_with(bytes, MAP_NORESERVE | MAP_STACK);
  // A huge page would make a parked fiber cost its whole stack. MAP_STACK says so only from 6.7.
  if (start != nullptr) madvise(start, bytes, MADV_NOHUGEPAGE);
  return start;
#else
  return map(bytes);
#endif
}

bool guard(std::byte* start, std::size_t guard_bytes, std::size_t) {
#ifdef __linux__
  static const bool guard_regions = guard_regions_work();
  // Even a kernel that has them refuses them in locked memory.
  if (guard_regions && install_guard_region(start, guard_bytes)) return true;
#endif
  return mprotect(start, guard_bytes, PROT_NONE) == 0;
}

void discard(std::byte* start, std::size_t bytes) {
#ifdef __linux__
  madvise(start, bytes, MADV_DONTNEED);
#else
  madvise(start, bytes, MADV_FREE);
#endif
}

}  // namespace xtc::core::pages
