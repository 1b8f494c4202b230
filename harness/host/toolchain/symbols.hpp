// Whether a user's objects define what their shape needs, and what to do if not.
#pragma once

#include <map>
#include <string>

#include "harness/host/selection/user_switch.hpp"

namespace xtc::host {

struct Symbol {
  bool global = false;
  std::string type;     // "FUNC", "OBJECT", or another word where the object does not say
  bool unique = false;  // GCC's kind of global for a C++ inline variable
};
using Symbols = std::map<std::string, Symbol>;

bool exports(const Symbols& symbols, const std::string& name);

// The name under which the guest calls a role.
std::string guest_symbol(const std::string& role);

// Reads what `nm --defined-only --format=sysv` prints.
Symbols read_symbols(const std::string& listing);

// The required roles, and the optional ones for which `symbols` has something.
Words roles_to_fill(const UserSwitch& user, const Symbols& symbols);

// One line for each role that `symbols` cannot fill, and then advice. Empty if all is well.
Words problems_with_roles(const UserSwitch& user, const Symbols& symbols);

// The shape whose usual symbols are all among these, if there is one.
const Shape* shape_that_fits(const Symbols& symbols);

}  // namespace xtc::host
