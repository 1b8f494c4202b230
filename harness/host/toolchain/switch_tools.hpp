// Runs a target's tools on a user's switch, in the user's folder and with their flags.
// A fault in the user's input is an InputError, in the tool's own words.
#pragma once

#include <filesystem>

#include "harness/host/selection/user_switch.hpp"
#include "harness/host/system/process.hpp"
#include "harness/host/toolchain/symbols.hpp"

namespace xtc::host {

// One of the user's sources, and the object or archive that stands for it in a link.
struct SwitchPart {
  std::string source;
  std::string language;  // the compiler's name for it; empty for what came compiled
  std::string object;

  bool is_assembly() const { return language.starts_with("assembler"); }
};

// Tools take a leading - for an option and a leading @ for a file of options.
std::string as_operand(const std::string& path);

struct SwitchTools {
  const UserSwitch& user;
  const Target& target;
  SwitchInputs inputs;
  std::filesystem::path work;  // for everything that the tools write

  // The compiler, with the user's flags and then `arguments`, whose files are in this language.
  Words compiler(const std::string& language, const Words& arguments) const;
  // A partial link sees no C library, so only the user's own code can fill a role.
  Words partial_link(const Words& objects, const std::string& output) const;
  // Prints what read_symbols() reads. `which` is --defined-only or --undefined-only.
  Words symbol_lister(const Words& objects, const std::string& which = "--defined-only") const;

  // Throws only if the failure is the machine's: the tool was killed, or the disk is full.
  Finished attempt(const Words& words) const;
  // Returns the tool's output.
  std::string run(const Words& words, const std::string& failure,
                  const std::string& advice = "") const;
  Symbols symbols_of(const std::string& object, const std::string& which = "--defined-only") const;
  // The object that a partial link can take in this one's place.
  std::string fit_for_partial_link(const std::string& object, const std::string& stem) const;
  // In place, before objcopy reads it.
  void mend_partial_link(const std::string& object) const;
  // The options with which objcopy hides an object's symbols from the last link, all but `kept`.
  Words hiding_options(const std::string& object, const Words& kept) const;
  [[noreturn]] void refuse(const std::string& problem) const;
};

}  // namespace xtc::host
