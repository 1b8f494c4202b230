#include "harness/host/selection/manifest.hpp"

#include <glob.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <span>

#include "harness/host/selection/names.hpp"
#include "harness/host/selection/waiver.hpp"
#include "harness/utility/error.hpp"
#include "harness/utility/files.hpp"
#include "harness/utility/json_input.hpp"
#include "harness/utility/text.hpp"

namespace xtc::host {
namespace {

namespace fs = std::filesystem;

Words read_list(const JsonValue& object, std::string_view key) {
  const JsonValue* list = object.find(key);
  if (!list) return {};
  for (const JsonValue* item : list->items()) {
    if (item->string().empty()) item->fail("is empty");
    // A command's arguments would be cut short there.
    if (item->string().find('\0') != std::string::npos) item->fail("holds a null character");
  }
  return list->strings();
}

// As in a shell, a pattern that matches nothing stands for itself. Its absence is then an error
// only for a run that needs it.
Words files_matching(const std::string& pattern, const fs::path& folder) {
  if (std::error_code absent; fs::exists(folder / pattern, absent)) return {pattern};
  std::string start, escaped_start;
  if (!pattern.starts_with('/')) start = folder / "";
  for (const char c : start) escaped_start += c == '/' ? std::string("/") : std::string{'\\', c};
  glob_t found{};
  Words files;
  if (glob((escaped_start + pattern).c_str(), GLOB_NOSORT, nullptr, &found) == 0) {
    for (const std::string_view path : std::span(found.gl_pathv, found.gl_pathc)) {
      files.emplace_back(path.substr(start.size()));
    }
  }
  globfree(&found);
  std::ranges::sort(files);
  return files.empty() ? Words{pattern} : files;
}

// `user` has the lists of the top level, if `object` is a target.
SwitchInputs read_inputs(const JsonValue& object, const UserSwitch& user) {
  SwitchInputs inputs{{},
                      read_list(object, "includes"),
                      read_list(object, "cflags"),
                      read_list(object, "ldflags"),
                      read_list(object, "waive")};
  // Patterns may overlap, and a file must be linked once.
  std::set<std::string> seen(user.common.sources.begin(), user.common.sources.end());
  for (const std::string& pattern : read_list(object, "sources")) {
    for (const std::string& file : files_matching(pattern, user.folder)) {
      if (seen.insert(file).second) inputs.sources.push_back(file);
    }
  }
  try {
    read_waivers(inputs.waive);
  } catch (const InputError& error) {
    object.at("waive").fail(error.what());
  }
  return inputs;
}

Shape::Symbols read_role_symbols(const JsonValue& object, const Shape& shape) {
  const JsonValue* given = object.find("symbols");
  if (!given) return {};
  Shape::Symbols symbols;
  for (const JsonValue* symbol : given->members()) {
    const std::string role = lowercase(symbol->key());
    if (const auto problem = problem_with_symbol(shape, role, symbol->string())) {
      symbol->fail(*problem);
    }
    if (!symbols.emplace(role, symbol->string()).second) symbol->fail("is named twice");
  }
  return symbols;
}

// A switch is built in its manifest's folder, and the command line's paths start at ours.
std::string with_absolute_path(const std::string& flag) {
  const std::size_t start = flag.starts_with("-I") || flag.starts_with("-L") ? 2 : 0;
  const std::string path = flag.substr(start);
  std::error_code absent;
  if (path.empty() || path.starts_with('-') || !fs::exists(path, absent)) return flag;
  return flag.substr(0, start) + fs::absolute(path).string();
}

void read_targets(const JsonValue& targets, UserSwitch& user) {
  if (targets.members().empty()) targets.fail("names no target");
  for (const JsonValue* entry : targets.members()) {
    const Target* target = find_target(entry->key());
    if (!target) entry->fail("is not a target. Valid names: " + join(target_names(), " "));
    if (!user.shape->exists_on(*target)) entry->fail("has no shape '" + user.shape->name + "'");
    entry->allow_only({"symbols", "sources", "includes", "cflags", "ldflags", "waive"});
    if (!user.per_target.emplace(target->name, read_inputs(*entry, user)).second) {
      entry->fail("names " + target->name + " a second time");
    }
    user.symbols_per_target[target->name] = read_role_symbols(*entry, *user.shape);
    if (user.inputs_for(*target).sources.empty()) entry->fail("has no sources");
  }
}

}  // namespace

bool has_manifest_suffix(const std::string& path) {
  return matches_any({"*.json", "*.jsonc"}, path);
}

UserSwitch parse_manifest(std::string_view text, const std::string& path) {
  const JsonDocument document(text, path, Comments::allowed);
  const JsonValue& root = document.root();
  root.allow_only(
      {"name", "shape", "symbols", "targets", "sources", "includes", "cflags", "ldflags", "waive"});

  UserSwitch user{.manifest = path, .options = {"--substrate", path}};
  if (const auto folder = std::filesystem::path(path).parent_path(); !folder.empty()) {
    user.folder = folder;
  }
  user.common = read_inputs(root, user);
  if (const JsonValue* name = root.find("name")) {
    user.name = name->string();
    if (const auto problem = problem_with_name(user.name)) name->fail(*problem);
  }
  if (const JsonValue* shape = root.find("shape")) {
    user.shape = find_shape(shape->string());
    if (!user.shape) {
      shape->fail("is not a shape. Valid names: " + join(shape_names(), " "));
    }
  }
  user.symbols = read_role_symbols(root, *user.shape);
  if (const JsonValue* targets = root.find("targets")) {
    read_targets(*targets, user);
  } else if (user.common.sources.empty()) {
    root.fail(R"(has neither "sources" nor "targets")");
  }
  return user;
}

void add_flags(UserSwitch& user, const Words& cflags, const Words& ldflags) {
  const auto add_to = [&](SwitchInputs& inputs) {
    for (const std::string& flag : cflags) inputs.cflags.push_back(with_absolute_path(flag));
    for (const std::string& flag : ldflags) inputs.ldflags.push_back(with_absolute_path(flag));
  };
  if (user.per_target.empty()) add_to(user.common);
  for (auto& [target, inputs] : user.per_target) add_to(inputs);
  for (const std::string& flag : cflags) user.options.push_back("--cflag=" + flag);
  for (const std::string& flag : ldflags) user.options.push_back("--ldflag=" + flag);
}

UserSwitch load_manifest(const std::string& path) {
  return parse_manifest(read_file(path, max_manifest_bytes), path);
}

}  // namespace xtc::host
