#include "harness/host/selection/user_switch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "harness/host/selection/names.hpp"
#include "harness/utility/error.hpp"
#include "harness/utility/text.hpp"

namespace xtc::host {
namespace {

void read_symbol_options(const Words& assignments, UserSwitch& user) {
  for (const std::string& assignment : split_lists(assignments)) {
    const Words parts = split(assignment, "=");
    if (parts.size() != 2) throw InputError("--symbol takes ROLE=NAME, not '" + assignment + "'");
    const std::string role = lowercase(parts[0]);
    if (const auto problem = problem_with_symbol(*user.shape, role, parts[1])) {
      throw InputError("--symbol: " + *problem);
    }
    if (!user.symbols.emplace(role, parts[1]).second) {
      throw InputError("--symbol names the role '" + role + "' twice");
    }
  }
}

Words as_arguments(const SwitchOptions& options) {
  Words words;
  for (const std::string& source : options.sources) append(words, {"--source", source});
  if (!options.shape.empty()) append(words, {"--shape", options.shape});
  for (const std::string& symbol : options.symbols) append(words, {"--symbol", symbol});
  for (const std::string& flag : options.cflags) words.push_back("--cflag=" + flag);
  for (const std::string& flag : options.ldflags) words.push_back("--ldflag=" + flag);
  if (!options.name.empty()) words.push_back("--name=" + options.name);
  return words;
}

}  // namespace

Words Shape::roles() const {
  Words names;
  for (const auto& [role, symbol] : default_symbols) names.push_back(role);
  for (const auto& [role, symbol] : optional_symbols) names.push_back(role);
  return names;
}

const std::vector<Shape>& all_shapes() {
  static const std::vector<Shape> shapes = {
      {"xtc",
       {{"size", "xtc_context_size"},
        {"make", "xtc_context_make"},
        {"switch", "xtc_context_switch"}},
       {{"destroy", "xtc_context_destroy"}}},
      {"fcontext",
       {{"make", "make_fcontext"}, {"switch", "jump_fcontext"}},
       {{"ontop", "ontop_fcontext"}}},
      {"ucontext",
       {{"get", "getcontext"}, {"make", "makecontext"}, {"switch", "swapcontext"}},
       {},
       true},
  };
  return shapes;
}

Words shape_names() {
  Words names;
  for (const Shape& shape : all_shapes()) names.push_back(shape.name);
  return names;
}

const Shape* find_shape(const std::string& name) {
  const auto found = std::ranges::find(all_shapes(), lowercase(name), &Shape::name);
  return found == all_shapes().end() ? nullptr : &*found;
}

bool UserSwitch::exists_on(const Target& target) const {
  const bool is_the_c_library = per_target.empty() && common.sources.empty();
  if (is_the_c_library) return contains(target.substrates, "ucontext");
  return shape->exists_on(target) && (per_target.empty() || per_target.contains(target.name));
}

SwitchInputs UserSwitch::inputs_for(const Target& target) const {
  SwitchInputs inputs = common;
  if (const auto own = per_target.find(target.name); own != per_target.end()) {
    for (const auto list : {&SwitchInputs::sources, &SwitchInputs::includes, &SwitchInputs::cflags,
                            &SwitchInputs::ldflags, &SwitchInputs::waive}) {
      append(inputs.*list, own->second.*list);
    }
  }
  return inputs;
}

std::string UserSwitch::symbol_for(const std::string& role) const {
  if (symbols.contains(role)) return symbols.at(role);
  return (requires_role(role) ? shape->default_symbols : shape->optional_symbols).at(role);
}

bool UserSwitch::requires_role(const std::string& role) const {
  return symbols.contains(role) || shape->default_symbols.contains(role);
}

std::optional<std::string> problem_with_name(const std::string& name) {
  constexpr std::size_t max_bytes = 200;
  if (name.empty() || name.size() > max_bytes) {
    return fmt::format("a name takes from 1 to {} bytes", max_bytes);
  }
  if (printable(name) != name || name.find('\n') != std::string::npos) {
    return "a name must be one line of printable UTF-8";
  }
  if (name.front() == ' ' || name.back() == ' ') return "a name cannot start or end with a space";
  return std::nullopt;
}

std::optional<std::string> problem_with_symbol(const Shape& shape, const std::string& role,
                                               const std::string& symbol) {
  if (!contains(shape.roles(), role)) {
    return fmt::format("the shape '{}' has no role '{}'. Its roles: {}", shape.name,
                       shortened(role), join(shape.roles(), " "));
  }
  const auto allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '.' || c == '$';
  };
  if (symbol.empty() || !std::ranges::all_of(symbol, allowed)) {
    return fmt::format("'{}' is not a symbol's name", shortened(symbol));
  }
  return std::nullopt;
}

std::optional<UserSwitch> switch_from_options(const SwitchOptions& options) {
  UserSwitch user{.options = as_arguments(options)};
  if (user.options.empty()) return std::nullopt;
  if (!options.shape.empty()) user.shape = find_shape(options.shape);
  if (!user.shape) refuse_name("shape", options.shape, shape_names());

  if (options.sources.empty()) {
    // The C library has a switch of one shape, under the usual symbols.
    if (!user.shape->needs_posix || !options.symbols.empty()) {
      throw InputError(
          shell_line(user.options) +
          " describes a switch of your own: add --source. A manifest has keys for the same");
    }
    user.name = "libc";
  }
  if (!options.name.empty()) user.name = options.name;
  if (const auto problem = problem_with_name(user.name)) throw InputError("--name: " + *problem);
  read_symbol_options(options.symbols, user);
  user.common = {options.sources, {}, options.cflags, options.ldflags, {}};
  return user;
}

}  // namespace xtc::host
