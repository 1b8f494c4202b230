#include "harness/host/toolchain/symbols.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "harness/utility/text.hpp"

namespace xtc::host {
namespace {

// What the user seems to have meant by a symbol that is not exported; empty if nothing is like it.
std::string near_miss(const std::string& wanted, const Symbols& symbols) {
  if (symbols.contains(wanted)) return ". It is local: make it global, or call it from a wrapper";
  for (const auto& [name, symbol] : symbols) {
    if (name.starts_with("_Z") && name.find(wanted) != std::string::npos) {
      return fmt::format(R"(. There is a mangled {}: declare it extern "C")", name);
    }
  }
  return "";
}

std::string advice_on_naming(const UserSwitch& user, const Symbols& symbols) {
  Words exported;
  for (const auto& [name, symbol] : symbols) {
    if (symbol.global) exported.push_back(name);
  }
  return fmt::format(
      "Add the file that does, or name another symbol with {}{}{}",
      user.manifest.empty() ? "--symbol ROLE=NAME" : R"("symbols": {"ROLE": "NAME"})",
      exported.empty() ? "" : ". The sources export: ", shortened(join(exported, " "), 300));
}

}  // namespace

bool exports(const Symbols& symbols, const std::string& name) {
  return symbols.contains(name) && symbols.at(name).global;
}

std::string guest_symbol(const std::string& role) { return "xtc_foreign_" + role; }

Symbols read_symbols(const std::string& listing) {
  enum Column { name, value, letter, type };
  Symbols symbols;
  for (const std::string& line : split(listing, "\n")) {
    const Words columns = split(line, "|");
    if (columns.size() <= type) continue;
    // A local symbol of one file may share its name with a global one of another.
    Symbol& symbol = symbols[columns[name]];
    const auto kind = static_cast<unsigned char>(columns[letter].front());
    if (!symbol.global)
      symbol = {std::isupper(kind) != 0 || kind == 'u', columns[type], kind == 'u'};
  }
  return symbols;
}

Words roles_to_fill(const UserSwitch& user, const Symbols& symbols) {
  Words roles = user.shape->roles();
  std::erase_if(roles, [&](const std::string& role) {
    return !user.requires_role(role) && !exports(symbols, user.symbol_for(role));
  });
  return roles;
}

Words problems_with_roles(const UserSwitch& user, const Symbols& symbols) {
  Words problems;
  bool any_missing = false;
  std::map<std::string, std::string> role_of;
  for (const std::string& role : roles_to_fill(user, symbols)) {
    const std::string name = user.symbol_for(role);
    const bool is_data = role == "size";
    if (!role_of.emplace(name, role).second) {
      problems.push_back(fmt::format("{} cannot be both '{}' and '{}'", name, role_of[name], role));
    } else if (!exports(symbols, name)) {
      any_missing = true;
      problems.push_back(fmt::format("the sources do not export {}, for the role '{}'{}", name,
                                     role, near_miss(name, symbols)));
    } else if (symbols.at(name).type == (is_data ? "FUNC" : "OBJECT")) {
      problems.push_back(fmt::format("{} is {}, but the role '{}' takes {}", name,
                                     is_data ? "a function" : "data", role,
                                     is_data ? "a constant of type size_t" : "a function"));
    }
  }
  if (any_missing) problems.push_back(advice_on_naming(user, symbols));
  return problems;
}

const Shape* shape_that_fits(const Symbols& symbols) {
  for (const Shape& shape : all_shapes()) {
    const auto is_there = [&](const auto& role) { return exports(symbols, role.second); };
    if (std::ranges::all_of(shape.default_symbols, is_there)) return &shape;
  }
  return nullptr;
}

}  // namespace xtc::host
