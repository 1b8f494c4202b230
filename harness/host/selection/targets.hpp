// The table in cross/targets.json.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/host/system/words.hpp"

namespace xtc::host {

struct Zig {
  std::string version;
  std::string cpu;
};

// How to boot a kernel that runs the target's programs.
struct Board {
  std::string emulator;
  std::string package;
  Words flags;
  std::string console;
  std::string image_magic;  // in the header of such a kernel
};

struct Target {
  std::string name;
  std::string group;  // one of target_groups()
  Words aliases;
  bool windows = false;
  std::string triple;
  std::string compiler_suffix;
  Words compiler_packages;    // Debian's
  std::optional<Zig> zig;     // set where Debian has no GCC; LLVM's tools then stand for binutils
  std::string object_format;  // as objdump names it
  std::string emulator;
  Words emulator_flags;
  std::optional<Board> board;
  Words substrates;  // the default first
  Words pollers;     // those that its system can have

  bool is_host() const;
  bool uses_zig() const { return zig && !is_host(); }
  // The program of the C++ compiler's driver, which also compiles C and assembly.
  std::string compiler() const;
  // The command that runs that driver with these arguments.
  Words compile_command(const Words& arguments = {}) const;
  // "ld", "nm" and the like, for this target.
  std::string binutil(const std::string& tool) const;
  std::string program_suffix() const { return windows ? ".exe" : ""; }
};

const std::vector<Target>& all_targets();
const Target& host_target();

// Takes a name, an alias, a GNU triple or "host", in any letter case. Null if it is none.
const Target* find_target(std::string_view name);

Words target_names();
// "all", which never grows, so that no job comes to need another compiler, and "extra".
Words target_groups();
// Empty if that is no group's name, in any letter case.
Words targets_in_group(std::string_view name);

}  // namespace xtc::host
