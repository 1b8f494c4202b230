// Gets a target's guests: the host's come with the program, and the others are built on demand.
#pragma once

#include <filesystem>
#include <string>

#include "harness/host/selection/targets.hpp"
#include "harness/host/toolchain/guest_set.hpp"

namespace xtc::host {

class GuestBuild {
 public:
  // Builds, if it must, in `work`. The second set then reuses what it can of the first.
  GuestBuild(const Target& target, std::filesystem::path work)
      : target_(&target), work_(std::move(work)) {}

  // A folder as harness/guest/CMakeLists.txt describes: a guest for each of the target's
  // substrates, and for each shape of switch a guest that lacks only that. `jobs` is for a build.
  std::filesystem::path folder(GuestSet set, std::size_t jobs) const;

 private:
  const Target* target_;
  std::filesystem::path work_;
};

// `kind` is a substrate, or "peers".
std::string guest_name(const Target& target, const std::string& kind, GuestSet set);

// What its guests were compiled with.
std::string guest_flags(const Target& target);

}  // namespace xtc::host
