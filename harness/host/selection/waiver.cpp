#include "harness/host/selection/waiver.hpp"

#include <fmt/format.h>

#include <regex>

#include "harness/host/selection/names.hpp"
#include "harness/rules/register_ranges.hpp"
#include "harness/rules/targets.hpp"
#include "harness/utility/error.hpp"
#include "harness/utility/text.hpp"

namespace xtc::host {
namespace {

// "rbx", "f14-f31" or "f14-31". Empty if it is none of those.
Words registers_in(const std::string& item) {
  static const std::regex name("[a-z$][a-z0-9_. ]*");
  static const std::regex range(R"(([a-z$]+)(\d{1,3})-(?:\1)?(\d{1,3}))");
  constexpr std::size_t longest = 40;  // std::regex recurses on each character
  if (item.size() > longest) return {};
  if (std::regex_match(item, name)) return {item};
  std::smatch parts;
  if (!std::regex_match(item, parts, range)) return {};
  Words names;
  for (int i = std::stoi(parts[2]); i <= std::stoi(parts[3]); ++i) {
    names.push_back(parts.str(1) + std::to_string(i));
  }
  return names;
}

void add_registers(Waiver& waiver, const std::string& item) {
  const Words names = registers_in(lowercase(item));
  if (names.empty()) {
    throw InputError(
        fmt::format("the waiver '{}' has '{}' where it takes a register or a range, as in "
                    "abi/registers:r13,f14-f31",
                    shortened(waiver.text), shortened(item)));
  }
  append(waiver.registers, names);
}

}  // namespace

bool Waiver::names_register(const std::string& name) const {
  return contains(registers, lowercase(name));
}

std::vector<Waiver> read_waivers(const Words& lists) {
  std::vector<Waiver> waivers;
  for (const std::string& list : lists) {
    bool among_registers = false;
    for (const std::string& item : split_lists({list})) {
      if (among_registers && item.find_first_of("/*") == std::string::npos) {
        waivers.back().text += "," + item;
        add_registers(waivers.back(), item);
        continue;
      }
      const std::size_t colon = item.find(':');
      among_registers = colon != std::string::npos;
      waivers.push_back({item, item.substr(0, colon)});
      if (among_registers) add_registers(waivers.back(), item.substr(colon + 1));
    }
  }
  return waivers;
}

void require_known_registers(const std::vector<Waiver>& waivers, const Words& targets) {
  Words known;
  for (const std::string& target : targets) {
    const rules::Convention* convention = rules::convention_of(target);
    if (convention == nullptr) return;
    for (const rules::Register& r : convention->registers) add_once(known, r.name);
  }
  for (const Waiver& waiver : waivers) {
    if (waiver.check != "abi/registers") continue;
    for (const std::string& name : waiver.registers) {
      if (contains(known, name)) continue;
      throw InputError(fmt::format("the waiver '{}' names {}, but on {} that check judges only {}",
                                   shortened(waiver.text), name, join(targets, ", "),
                                   rules::in_ranges(known)));
    }
  }
}

std::string waiver_for(const std::string& check, const Words& registers) {
  if (registers.empty()) return check;
  return check + ":" + replace_all(rules::in_ranges(registers), ", ", ",");
}

}  // namespace xtc::host
