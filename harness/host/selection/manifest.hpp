// The JSON file that describes a user's switch for several targets.
#pragma once

#include <string>
#include <string_view>

#include "harness/host/selection/user_switch.hpp"

namespace xtc::host {

inline constexpr std::size_t max_manifest_bytes = 1 << 20;

// .json or .jsonc, in any letter case.
bool has_manifest_suffix(const std::string& path);

// Every failure is an InputError that names the file and the place in it.
UserSwitch load_manifest(const std::string& path);
UserSwitch parse_manifest(std::string_view text, const std::string& path);

// Adds flags from the command line, after the manifest's own.
void add_flags(UserSwitch& user, const Words& cflags, const Words& ldflags);

}  // namespace xtc::host
