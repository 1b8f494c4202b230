// Looks at the address space, and uses it up. What a system cannot do skips the check.
#pragma once

#include <cstddef>
#include <cstdint>

namespace xtc::guest {

std::size_t page_size();
std::uint64_t physical_pages();
bool is_unreadable(std::uintptr_t address);

// Whether a guard can be had without a mapping of its own.
bool has_guard_regions();

void limit_address_space(std::size_t bytes);
void use_up_mappings();

}  // namespace xtc::guest
