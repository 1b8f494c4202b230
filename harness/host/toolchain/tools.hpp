// The programs that a job needs from the machine, and the Debian packages that hold them.
#pragma once

#include <string>
#include <vector>

#include "harness/host/selection/targets.hpp"

namespace xtc::host {

struct Tool {
  std::string program;
  Words packages;
  std::string conda_package = {};  // for what Debian lacks
};
using Tools = std::vector<Tool>;

// What a job does beyond running the target's own guests the usual way.
struct Needs {
  bool compiles = false;  // a user's switch
  bool counts_instructions = false;
  bool has_own_runner = false;
};
Tools tools_for(const Target& target, Needs needs);

// What `watch` runs a program under, and what it lists likely switches with.
Tools tools_to_watch(const Target& target);
Tools objdump_for(const Target& target);

Tools missing_from(const Tools& tools);
std::string program_names(const Tools& tools);
// "sudo apt-get install ...", and micromamba's command if one is needed
std::string install_line(const Tools& tools);
// Throws an InconclusiveError that names all that is missing and how to install it.
void require_tools(const Tools& tools);

// The first dotted number that `program --version` prints, or nothing.
std::string version_of(const std::string& program);
// "g++ 12.2.0": what built, or would build, the target's guests.
std::string compiler_description(const Target& target);

}  // namespace xtc::host
