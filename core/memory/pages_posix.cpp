#include <fcntl.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#ifdef __linux__
#include <sys/syscall.h>
#endif

#include "core/base/exceptions.hpp"
#include "core/memory/pages.hpp"
#include "core/memory/valgrind.hpp"

namespace xtc::core::pages {
namespace {

std::byte* map_with(std::size_t bytes, int access, int flags) {
  void* start = mmap(nullptr, bytes, access, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  return start == MAP_FAILED ? nullptr : static_cast<std::byte*>(start);
}

bool make_usable(std::byte* start, std::size_t bytes) {
  return mprotect(start, bytes, PROT_READ | PROT_WRITE) == 0;
}

#ifdef __linux__
constexpr int populate_write = 23;  // MADV_POPULATE_WRITE
constexpr int guard_install = 102;  // MADV_GUARD_INSTALL, from Linux 6.13: it costs no mapping

// QEMU accepts any advice and does nothing, so only a fault proves a guard. The kernel takes the
// fault for us when it reads the page as a path. A preloaded `access` would read it first.
bool guard_regions_work() {
  if (valgrind::running()) return false;  // which would read the page too
  std::byte* page = map(size());
  if (page == nullptr) return false;
  munlock(page, size());
  const bool faults = madvise(page, size(), guard_install) == 0 &&
                      syscall(SYS_faccessat, AT_FDCWD, page, F_OK, 0) != 0 && errno == EFAULT;
  unmap(page, size());
  return faults;
}

// In one system call from Linux 6.15, which has a name for the calling process.
bool advise_all(std::span<const iovec> ranges, int advice) {
  constexpr int pidfd_self = -10000;
  const auto bytes = static_cast<long>(ranges.size() * ranges[0].iov_len);
#ifdef SYS_process_madvise
  if (syscall(SYS_process_madvise, pidfd_self, ranges.data(), ranges.size(), advice, 0) == bytes) {
    return true;
  }
#endif
  for (const iovec& range : ranges) {
    if (madvise(range.iov_base, range.iov_len, advice) != 0) return false;
  }
  return true;
}
#endif

}  // namespace

std::size_t size() {
  static const auto bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  return bytes;
}

std::byte* map(std::size_t bytes) { return map_with(bytes, PROT_READ | PROT_WRITE, 0); }

void unmap(std::byte* start, std::size_t bytes) { munmap(start, bytes); }

// It starts out inaccessible, or mlockall would make all of it resident, guards included.
StackMapping map_stacks(std::size_t bytes) {
#ifdef __linux__
  static const bool has_guard_regions = guard_regions_work();
  std::byte* start = map_with(bytes, PROT_NONE, MAP_NORESERVE | MAP_STACK);
  if (start == nullptr) return {};
  // A huge page would make a parked fiber cost its whole stack. MAP_STACK says so only from 6.7.
  madvise(start, bytes, MADV_NOHUGEPAGE);
  // Even a kernel that has guard regions refuses them in locked memory.
  return {start, has_guard_regions && madvise(start, size(), guard_install) == 0 &&
                     make_usable(start, bytes)};
#else
  return {map_with(bytes, PROT_NONE, 0)};
#endif
}

bool guard(std::byte* start, std::size_t guard_bytes, std::size_t stack_bytes) {
  return make_usable(start + guard_bytes, stack_bytes);
}

#ifdef __linux__
void guard_batch(std::span<std::byte> mapping, std::size_t offset, std::size_t count,
                 std::size_t stride, std::size_t guard_bytes) {
  const int error = errno;
  std::array<iovec, most_guards> guards;
  std::array<iovec, most_guards> tops;
  for (std::size_t i = 0; i < count; ++i, offset += stride) {
    guards[i] = {&mapping[offset], guard_bytes};
    tops[i] = {&mapping[offset + stride - size()], size()};
  }
  if (!advise_all({guards.data(), count}, guard_install)) {
    // The program has locked its memory since this was mapped.
    munlock(mapping.data(), mapping.size());
    if (!advise_all({guards.data(), count}, guard_install))
      die("the kernel refused a stack's guard");
    syscall(SYS_mlock2, mapping.data(), mapping.size(), 1 /* MLOCK_ONFAULT */);
  }
  if (count > 1) advise_all({tops.data(), count}, populate_write);
  errno = error;
}
#else
void guard_batch(std::span<std::byte>, std::size_t, std::size_t, std::size_t, std::size_t) {}
#endif

void discard(std::byte* start, std::size_t bytes) {
#ifdef __linux__
  madvise(start, bytes, MADV_DONTNEED);
#else
  madvise(start, bytes, MADV_FREE);
#endif
}

}  // namespace xtc::core::pages
