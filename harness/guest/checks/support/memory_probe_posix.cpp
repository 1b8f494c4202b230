#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>

#include "harness/guest/checks/support/memory_probe.hpp"
#include "harness/guest/verdict.hpp"

namespace xtc::guest {
namespace {

void* map_page(int protection) {
  return mmap(nullptr, page_size(), protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

}  // namespace

std::size_t page_size() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

std::uint64_t physical_pages() { return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)); }

// The kernel answers EFAULT, and raises no signal, for a path that it cannot read.
bool is_unreadable(std::uintptr_t address) {
  return access(reinterpret_cast<const char*>(address), F_OK) != 0 && errno == EFAULT;
}

bool has_guard_regions() {
  constexpr int install_guard = 102;  // Linux's MADV_GUARD_INSTALL, which QEMU accepts and ignores
  void* page = map_page(PROT_READ | PROT_WRITE);
  madvise(page, page_size(), install_guard);
  const bool is_guard = is_unreadable(reinterpret_cast<std::uintptr_t>(page));
  munmap(page, page_size());
  return is_guard;
}

void limit_address_space(std::size_t bytes) {
  rlimit limit{};
  limit.rlim_cur = limit.rlim_max = static_cast<rlim_t>(bytes);
  REQUIRE_OK(setrlimit(RLIMIT_AS, &limit));
}

void use_up_mappings() {
  // Neighbours with different protections do not merge.
  for (int mapped = 0; map_page(mapped % 2 ? PROT_READ : PROT_NONE) != MAP_FAILED; ++mapped) {
    if (mapped > 2'000'000) skip("the limit on mappings is too high to reach");
  }
}

}  // namespace xtc::guest
