// Makes a guest around a user's switch. Nothing here is cached, so no result can be stale.
// A fault in the user's input is an InputError, in the tool's own words.
#pragma once

#include <filesystem>

#include "harness/host/selection/user_switch.hpp"

namespace xtc::host {

class SwitchBuild {
 public:
  // Compiles the sources into one object in `work`, whose roles have the names that the guest
  // calls.
  SwitchBuild(const UserSwitch& user, const Target& target, std::filesystem::path work);

  // Returns the guest. `guest_folder` holds the rest of it.
  std::filesystem::path link(const std::filesystem::path& guest_folder) const;

 private:
  std::string object_from(const std::string& source, std::size_t index) const;
  void require_own_architecture(const std::string& source) const;
  std::string with_unwind_table_aside(const std::string& object, std::size_t index) const;
  void combine(const Words& objects) const;
  Words listing_of(const Words& objects) const;
  // Returns those that the sources fill.
  Words require_roles(const Words& objects) const;
  void rename_roles(const Words& roles) const;
  // Runs a tool in the user's folder, and returns its output.
  std::string run(const Words& words, const std::string& failure,
                  const std::string& advice = "") const;
  [[noreturn]] void refuse(const std::string& problem) const;
  std::string combined() const { return work_ / "switch.o"; }

  const UserSwitch& user_;
  const Target& target_;
  SwitchInputs inputs_;
  std::filesystem::path work_;
};

}  // namespace xtc::host
