// What a guest's inspections found.
#pragma once

#include "harness/guest/abi/convention.hpp"
#include "harness/guest/verdict.hpp"
#include "harness/rules/symptoms.hpp"

namespace xtc::guest::abi {

class Defects : public rules::Defects {
 public:
  static constexpr const char* derailed = "derailed";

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

  // The same if a switch went astray; else they are a warning.
  void warn_if_any() const {
    if (has(derailed)) fail_if_any();
    if (!empty()) warn(explain());
  }
};

}  // namespace xtc::guest::abi
