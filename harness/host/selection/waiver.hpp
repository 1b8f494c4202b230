// What --waive and a manifest's "waive" take: `abi/fp-control`, or `abi/registers:r13,f14-f31`.
#pragma once

#include <string>
#include <vector>

#include "harness/host/system/words.hpp"

namespace xtc::host {

struct Waiver {
  std::string text;      // as it was given
  std::string check;     // a glob
  Words registers = {};  // in lower case; none if the whole check is waived

  bool names_register(const std::string& name) const;
};

// The items of comma lists. Throws an InputError for one that is malformed.
std::vector<Waiver> read_waivers(const Words& lists);

// Throws an InputError if a waiver of abi/registers names a register that it judges on none of
// them.
void require_known_registers(const std::vector<Waiver>& waivers, const Words& targets);

// The text of the waiver for these registers, or for the whole check if there are none.
std::string waiver_for(const std::string& check, const Words& registers);

}  // namespace xtc::host
