#pragma once

#include <string_view>

namespace xtc::host {

// A target has two sets of guests. Those for the abi/* checks have no libxtc, and build in seconds.
enum class GuestSet { abi, full };
inline constexpr GuestSet all_guest_sets[] = {GuestSet::abi, GuestSet::full};

inline GuestSet guest_set_for(std::string_view check) {
  return check.starts_with("abi/") || check.starts_with("sme/") ? GuestSet::abi : GuestSet::full;
}

}  // namespace xtc::host
