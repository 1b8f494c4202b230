// A context switch that the user brings, from the command line or from a manifest.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/host/selection/targets.hpp"

namespace xtc::host {

// A calling convention for switches. The guest knows each role as xtc_foreign_<role>.
struct Shape {
  using Symbols = std::map<std::string, std::string>;  // by role

  std::string name;
  Symbols default_symbols;
  Symbols optional_symbols = {};  // for roles that the sources need not fill
  bool needs_posix = false;

  bool exists_on(const Target& target) const { return !(needs_posix && target.windows); }
  Words roles() const;  // the optional ones last
};

const std::vector<Shape>& all_shapes();
Words shape_names();
const Shape* find_shape(const std::string& name);

// What may differ from one target to the next.
struct SwitchInputs {
  Words sources;
  Words includes;
  Words cflags;
  Words ldflags;
  Words waive;
};

struct UserSwitch {
  std::string name = "custom";
  const Shape* shape = &all_shapes().front();
  Shape::Symbols symbols = {};  // where they differ from the shape's
  std::string folder = ".";     // relative paths start here
  std::string manifest = {};    // its path, if it came from one
  SwitchInputs common = {};
  std::map<std::string, SwitchInputs> per_target = {};  // if any, it exists only on these
  Words options = {};                                   // the arguments that select it again
  std::map<std::string, Shape::Symbols> symbols_per_target = {};  // a Subject has its own merged in

  // What to call it in an error: the place to look.
  const std::string& label() const { return manifest.empty() ? name : manifest; }
  bool exists_on(const Target& target) const;
  SwitchInputs inputs_for(const Target& target) const;
  std::string symbol_for(const std::string& role) const;
  // An optional role is required too once the user has named a symbol for it.
  bool requires_role(const std::string& role) const;
};

// These say what is wrong with a value, or nothing, so that the caller can say where it stood.
std::optional<std::string> problem_with_name(const std::string& name);
std::optional<std::string> problem_with_symbol(const Shape& shape, const std::string& role,
                                               const std::string& symbol);

struct SwitchOptions {
  Words sources;
  std::string shape;
  Words symbols;  // ROLE=NAME
  Words cflags;
  Words ldflags;
  std::string name;
};

// Nothing if no option was given.
std::optional<UserSwitch> switch_from_options(const SwitchOptions& options);

}  // namespace xtc::host
