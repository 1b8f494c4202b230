// Which routines are the program's switch: those that the user names, or else the well-known ones.
#pragma once

#include <map>

#include "harness/host/watch/module.hpp"

namespace xtc::host::watch {

class RoutineNames {
 public:
  // The values of --symbol. Throws an InputError for one that is malformed.
  explicit RoutineNames(const Words& options);

  // Each routine's name, by its address in the module's file.
  std::map<Word, std::string> find_in(const Module& module, bool is_program) const;
  bool are_well_known() const { return chosen_.empty(); }
  // As the user wrote them.
  Words chosen() const;

 private:
  struct Choice {
    std::string text;
    std::string file;  // with an address; empty for the program itself
    std::optional<Word> address;
  };
  std::vector<Choice> chosen_;
};

// "my_jump (in libfoo.so)": the functions that load the stack pointer, as a switch must.
Words likely_switches(const Target& target, const Machine& machine, const Words& files);

}  // namespace xtc::host::watch
