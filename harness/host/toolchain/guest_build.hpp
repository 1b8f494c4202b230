// Gets a target's guests: the host's come with the program, and the others are built on demand.
#pragma once

#include <filesystem>
#include <string>

#include "harness/host/selection/targets.hpp"
#include "harness/host/system/scratch.hpp"

namespace xtc::host {

// The folder that harness/guest/CMakeLists.txt describes: a guest for each of the target's
// substrates, and for each shape of switch a guest that lacks only that. `jobs` is for a build.
std::filesystem::path guest_folder(const Target& target, Scratch& scratch, std::size_t jobs);

// `kind` is a substrate, or "peers".
std::string guest_name(const Target& target, const std::string& kind);

// What its guests were compiled with.
std::string guest_flags(const Target& target);

}  // namespace xtc::host
