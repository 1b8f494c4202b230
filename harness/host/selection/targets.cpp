#include "harness/host/selection/targets.hpp"

#include "harness/host/system/build_facts.hpp"
#include "harness/utility/error.hpp"
#include "harness/utility/json_input.hpp"

namespace xtc::host {
namespace {

Words pollers_of(const std::string& system) {
  const JsonDocument table(build_facts::pollers_json, "pollers.json", Comments::refused);
  Words names;
  for (const JsonValue* row : table.root().items()) {
    const Words systems = row->at("systems").strings();
    if (contains(systems, system) || (system != "Windows" && contains(systems, "Unix"))) {
      names.push_back(row->at("name").string());
    }
  }
  return names;
}

Target read_target(const JsonValue& row) {
  const JsonValue* flags = row.find("emulator_flags");
  std::optional<Zig> zig;
  if (const JsonValue* given = row.find("zig")) {
    zig = {given->at("version").string(), given->at("cpu").string()};
  }
  std::optional<Board> board;
  if (const JsonValue* given = row.find("board")) {
    board = {given->at("emulator").string(), given->at("package").string(),
             given->at("flags").strings(), given->at("console").string(),
             given->at("image_magic").string()};
  }
  return {.name = row.at("name").string(),
          .group = row.at("group").string(),
          .aliases = row.at("aliases").strings(),
          .windows = row.at("system").string() == "Windows",
          .triple = row.at("triple").string(),
          .compiler_suffix = row.at("compiler_suffix").string(),
          .compiler_packages = split(row.at("compiler_package").string(), " "),
          .zig = zig,
          .object_format = row.at("object_format").string(),
          .emulator = row.at("emulator").string(),
          .emulator_flags = flags ? flags->strings() : Words{},
          .board = board,
          .substrates = row.at("substrates").strings(),
          .pollers = pollers_of(row.at("system").string())};
}

const Target* find_by_name(const std::string& name) {
  for (const Target& target : all_targets()) {
    if (name == target.name || name == target.triple || contains(target.aliases, name)) {
      return &target;
    }
  }
  return nullptr;
}

// Triples differ in their vendor and in how they spell the processor:
// armv7-unknown-linux-gnueabihf.
const Target* find_by_triple(const std::string& triple) {
  const Words parts = split(triple, "-");
  const Target* processor = parts.size() < 3 ? nullptr : find_by_name(parts.front());
  if (!processor) return nullptr;
  if (triple.ends_with("-windows-gnu") || triple.ends_with("-mingw32")) {
    return find_by_name(processor->name + "-w64-mingw32");
  }
  return triple.ends_with(processor->triple.substr(processor->triple.find('-'))) ? processor
                                                                                 : nullptr;
}

}  // namespace

bool Target::is_host() const { return name == build_facts::host_target; }

std::string Target::compiler() const {
  if (uses_zig()) return "zig";
  return is_host() ? build_facts::compiler_command : triple + "-g++" + compiler_suffix;
}

Words Target::compile_command(const Words& arguments) const {
  Words words = {compiler()};
  if (uses_zig()) append(words, {"c++", "-target", triple, "-mcpu=" + zig->cpu});
  append(words, arguments);
  return words;
}

std::string Target::binutil(const std::string& tool) const {
  if (uses_zig()) return tool == "ld" ? "ld.lld-19" : "llvm-" + tool + "-19";
  return is_host() ? tool : triple + "-" + tool;
}

const std::vector<Target>& all_targets() {
  static const std::vector<Target> targets = [] {
    const JsonDocument table(build_facts::targets_json, "targets.json", Comments::refused);
    std::vector<Target> rows;
    for (const JsonValue* row : table.root().items()) rows.push_back(read_target(*row));
    return rows;
  }();
  return targets;
}

const Target& host_target() {
  const Target* host = find_by_name(build_facts::host_target);
  if (!host) throw InconclusiveError("this machine is none of the supported targets");
  return *host;
}

const Target* find_target(std::string_view name) {
  const std::string lower = lowercase(name);
  if (lower == "host" || lower == "native") return &host_target();
  const Target* named = find_by_name(lower);
  return named ? named : find_by_triple(lower);
}

Words target_names() {
  Words names;
  for (const Target& target : all_targets()) names.push_back(target.name);
  return names;
}

Words target_groups() {
  Words groups;
  for (const Target& target : all_targets()) add_once(groups, target.group);
  return groups;
}

Words targets_in_group(std::string_view name) {
  Words names;
  for (const Target& target : all_targets()) {
    if (target.group == lowercase(name)) names.push_back(target.name);
  }
  return names;
}

}  // namespace xtc::host
