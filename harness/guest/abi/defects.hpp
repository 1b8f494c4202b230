// What a guest's inspections found.
#pragma once

#include "harness/guest/abi/convention.hpp"
#include "harness/guest/verdict.hpp"
#include "harness/rules/symptoms.hpp"

namespace xtc::guest::abi {

class Defects : public rules::Defects {
 public:
  Defects() : rules::Defects(convention()) {}

  // Those whose keys `known` does not have.
  Defects beyond(const Defects& known) const {
    Defects others = *this;
    others.drop(known);
    return others;
  }

  // Ends the check, unless there are none but for registers that the user has waived.
  void fail_if_any() const {
    Defects waived;
    for (const std::string& name : lost_registers()) {
      if (ignored_register(name)) waived.add({name, ""});
    }
    const Defects rest = beyond(waived);
    if (!rest.empty()) fail(rest.explain(), rest.lost_registers());
  }
};

}  // namespace xtc::guest::abi
