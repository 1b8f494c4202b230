// Makes a guest around a user's switch. Nothing here is cached, so no result can be stale.
#pragma once

#include <filesystem>

#include "harness/host/toolchain/fact_table.hpp"
#include "harness/host/toolchain/switch_tools.hpp"

namespace xtc::host {

class SwitchBuild {
 public:
  // Compiles the sources into one object in `work`, whose roles have the names that the guest
  // calls. Also reads the objects, and inlines the switch, for the checks that judge those.
  SwitchBuild(const UserSwitch& user, const Target& target, std::filesystem::path work);

  // Returns the guest. `guest_folder` holds the rest of it.
  std::filesystem::path link(const std::filesystem::path& guest_folder) const;

 private:
  SwitchPart part_from(const std::string& source, const std::string& stem) const;
  void require_own_architecture(const std::string& source) const;
  // Returns those that the sources fill.
  Words require_roles(const Symbols& symbols, const Words& objects) const;
  void rename_roles(const Words& roles, const Words& new_symbols) const;
  std::string object_of(const Facts& facts) const;
  std::string combined() const { return tools_.work / "switch.o"; }

  const UserSwitch& user_;
  const Target& target_;
  SwitchTools tools_;
  Words link_inputs_;
};

}  // namespace xtc::host
