#include <windows.h>

#include "harness/guest/checks/support/memory_probe.hpp"
#include "harness/guest/verdict.hpp"

namespace xtc::guest {

std::size_t page_size() {
  SYSTEM_INFO system;
  GetSystemInfo(&system);
  return system.dwPageSize;
}

std::uint64_t physical_pages() {
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  REQUIRE(GlobalMemoryStatusEx(&status));
  return status.ullTotalPhys / page_size();
}

bool is_unreadable(std::uintptr_t address) {
  MEMORY_BASIC_INFORMATION region;
  REQUIRE(VirtualQuery(reinterpret_cast<void*>(address), &region, sizeof region) != 0);
  return region.State != MEM_COMMIT || (region.Protect & (PAGE_GUARD | PAGE_NOACCESS)) != 0;
}

bool has_guard_regions() { return false; }

void limit_address_space(std::size_t) { skip("Windows has no limit on address space to set"); }

void use_up_mappings() { skip("Windows has no limit on mappings"); }

}  // namespace xtc::guest
