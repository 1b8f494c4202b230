// Where the program's own files are, in a build tree or under an install prefix that may have
// moved.
#pragma once

#include <filesystem>
#include <vector>

#include "harness/host/toolchain/guest_set.hpp"

namespace xtc::host {

// The host's guests, built with the program.
std::filesystem::path native_guest_folder();

// What the other targets' guests are built from.
std::filesystem::path source_folder();
// The files in it that the build of a set may read, relative and sorted.
std::vector<std::filesystem::path> guest_source_files(GuestSet set);

}  // namespace xtc::host
