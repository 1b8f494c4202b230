// The table in cross/targets.json.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/host/system/words.hpp"

namespace xtc::host {

struct Target {
  std::string name;
  Words aliases;
  bool windows = false;
  std::string triple;
  std::string compiler_suffix;
  std::string compiler_package;
  std::string object_format;  // as objdump names it
  std::string emulator;
  Words emulator_flags;
  Words substrates;  // the default first
  Words pollers;     // those that its system can have

  bool is_host() const;
  // The C++ compiler's driver, which also compiles C and assembly.
  std::string compiler() const;
  // "ld", "nm" and the like, for this target.
  std::string binutil(const std::string& tool) const;
  std::string program_suffix() const { return windows ? ".exe" : ""; }
};

const std::vector<Target>& all_targets();
const Target& host_target();

// Takes a name, an alias, a GNU triple or "host", in any letter case. Null if it is none.
const Target* find_target(std::string_view name);

Words target_names();

}  // namespace xtc::host
