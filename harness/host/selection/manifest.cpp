#include "harness/host/selection/manifest.hpp"

#include <filesystem>

#include "harness/host/selection/names.hpp"
#include "harness/utility/files.hpp"
#include "harness/utility/json_input.hpp"
#include "harness/utility/text.hpp"

namespace xtc::host {
namespace {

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

SwitchInputs read_inputs(const JsonValue& object) {
  return {read_list(object, "sources"), read_list(object, "includes"), read_list(object, "cflags"),
          read_list(object, "ldflags"), read_list(object, "waive")};
}

void read_symbols(const JsonValue& symbols, UserSwitch& user) {
  for (const JsonValue* symbol : symbols.members()) {
    const std::string role = lowercase(symbol->key());
    if (const auto problem = problem_with_symbol(*user.shape, role, symbol->string())) {
      symbol->fail(*problem);
    }
    if (!user.symbols.emplace(role, symbol->string()).second) symbol->fail("is named twice");
  }
}

void read_targets(const JsonValue& targets, UserSwitch& user) {
  if (targets.members().empty()) targets.fail("names no target");
  for (const JsonValue* entry : targets.members()) {
    const Target* target = find_target(entry->key());
    if (!target) entry->fail("is not a target. Valid names: " + join(target_names(), " "));
    if (!user.shape->exists_on(*target)) entry->fail("has no shape '" + user.shape->name + "'");
    entry->allow_only({"sources", "includes", "cflags", "ldflags", "waive"});
    if (!user.per_target.emplace(target->name, read_inputs(*entry)).second) {
      entry->fail("names " + target->name + " a second time");
    }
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

  UserSwitch user{.manifest = path, .common = read_inputs(root), .options = {"--substrate", path}};
  if (const auto folder = std::filesystem::path(path).parent_path(); !folder.empty()) {
    user.folder = folder;
  }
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
  if (const JsonValue* symbols = root.find("symbols")) read_symbols(*symbols, user);
  if (const JsonValue* targets = root.find("targets")) {
    read_targets(*targets, user);
  } else if (user.common.sources.empty()) {
    root.fail(R"(has neither "sources" nor "targets")");
  }
  return user;
}

UserSwitch load_manifest(const std::string& path) {
  return parse_manifest(read_file(path, max_manifest_bytes), path);
}

}  // namespace xtc::host
