#include "harness/host/toolchain/switch_build.hpp"

#include <fmt/format.h>

#include <cstring>

#include "harness/host/selection/manifest.hpp"
#include "harness/host/system/process.hpp"
#include "harness/host/toolchain/code_marks.hpp"
#include "harness/host/toolchain/inlined_copy.hpp"
#include "harness/host/toolchain/inspection.hpp"
#include "harness/utility/error.hpp"
#include "harness/utility/files.hpp"
#include "harness/utility/text.hpp"

namespace xtc::host {
namespace {

namespace fs = std::filesystem;

// The compiler's name for a source's language; empty for what is compiled already.
std::optional<std::string> language_of(const fs::path& source) {
  static const std::map<std::string, std::string> languages = {{".s", "assembler-with-cpp"},
                                                               {".asm", "assembler-with-cpp"},
                                                               {".c", "c"},
                                                               {".cc", "c++"},
                                                               {".cpp", "c++"},
                                                               {".cxx", "c++"},
                                                               {".o", ""},
                                                               {".obj", ""},
                                                               {".a", ""}};
  // The one case that matters: GCC does not preprocess .s, where # may begin a comment.
  if (source.extension() == ".s") return "assembler";
  const auto found = languages.find(lowercase(source.extension().string()));
  return found == languages.end() ? std::nullopt : std::optional(found->second);
}

std::string advice_on_kind(const fs::path& file) {
  if (has_manifest_suffix(file)) return "A manifest is given with --substrate";
  return "Give .S .s .asm .c .cc .cpp .o or .a files. Build another language as a static library";
}

// One argument to a line, with a backslash before each quote, space and backslash.
Words read_recipe(const fs::path& file) {
  if (!fs::exists(file)) {
    throw InconclusiveError(file.string() + " is missing: build or install xtcbench again");
  }
  Words arguments = split(read_file(file, 1 << 20), "\n");
  for (std::string& argument : arguments) {
    for (std::size_t at = 0; (at = argument.find('\\', at)) != std::string::npos; ++at) {
      argument.erase(at, 1);
    }
  }
  return arguments;
}

}  // namespace

SwitchBuild::SwitchBuild(const UserSwitch& user, const Target& target, fs::path work)
    : user_(user), target_(target), tools_{user, target, user.inputs_for(target), std::move(work)} {
  if (tools_.inputs.sources.empty()) return;  // the C library's
  std::vector<SwitchPart> parts;
  Words objects;
  for (const std::string& source : tools_.inputs.sources) {
    const std::string stem = std::to_string(parts.size());
    SwitchPart& part = parts.emplace_back(part_from(as_operand(source), stem));
    part.object = tools_.fit_for_partial_link(part.object, stem);
    objects.push_back(part.object);
  }
  tools_.run(tools_.partial_link(objects, combined()), "the sources do not link");
  tools_.mend_partial_link(combined());
  const Symbols symbols = tools_.symbols_of(combined());
  const Words roles = require_roles(symbols, objects);

  Inspection inspection;
  if (!target.windows) inspection = inspect_objects(tools_, parts, combined(), roles);
  rename_roles(roles, inspection.new_symbols);
  link_inputs_ = {combined()};

  const auto inlined = build_inlined_copy(tools_, parts, symbols);
  if (const Fact* why_not = std::get_if<Fact>(&inlined)) {
    inspection.facts.push_back(*why_not);
  } else {
    inspection.facts.push_back({Topic::inlined, "", inlined_table});
    link_inputs_.push_back(std::get<std::string>(inlined));
  }
  link_inputs_.push_back(object_of(inspection.facts));
}

std::string SwitchBuild::object_of(const Facts& facts) const {
  const std::string table = tools_.work / "facts.s";
  std::string object = tools_.work / "facts.o";
  write_file(table, fact_table(facts, !target_.windows));
  tools_.run(target_.compile_command({"-c", table, "-o", object}),
             "what was read in its objects does not assemble");
  return object;
}

SwitchPart SwitchBuild::part_from(const std::string& source, const std::string& stem) const {
  const fs::path path = fs::path(user_.folder) / source;
  const std::string shown = path.lexically_normal();
  if (access(path.c_str(), R_OK) != 0) {
    tools_.refuse(fmt::format("cannot read {}: {}", shown, std::strerror(errno)));
  }
  const std::optional<std::string> language = language_of(source);
  if (!language || !fs::is_regular_file(path)) {
    tools_.refuse(shown + " is not a source. " + advice_on_kind(path));
  }
  if (language->empty()) {
    require_own_architecture(source);
    return {source, "", source};
  }

  const SwitchPart part{source, *language, tools_.work / (stem + ".o")};
  const std::string failure = shown + " does not compile";
  if (part.is_assembly()) {
    // The assembler's own words do not reveal a forgotten --target, or NASM's syntax.
    tools_.run(tools_.compiler(part.language, {"-c", source, "-o", part.object}), failure,
               "It was read as GNU assembly for " + target_.name +
                   ". For another processor give --target; for another assembler, give the object "
                   "that it makes.");
    return part;
  }
  const std::string listing = tools_.work / (stem + "-marked.s");
  tools_.run(tools_.compiler(part.language, {"-g", "-S", source, "-o", listing}), failure);
  write_file(listing,
             mark_compiled_code(read_file(listing, max_build_file_bytes), target_.windows));
  tools_.run(tools_.compiler("assembler", {"-w", "-g0", "-c", listing, "-o", part.object}),
             failure);
  return part;
}

// A linker skips a foreign archive without a word, and would only say that symbols are missing.
void SwitchBuild::require_own_architecture(const std::string& source) const {
  const auto formats_seen_by = [&](const std::string& objdump) {
    const Invocation ask{{objdump, "-f", source}, {{"LC_ALL", "C"}}, user_.folder};
    return replace_all(run_tool(ask).output, "pe-bigobj-", "pe-");
  };
  const auto holds = [](const std::string& formats, const Target& target) {
    return formats.find("file format " + target.object_format + "\n") != std::string::npos;
  };
  if (holds(formats_seen_by(target_.binutil("objdump")), target_)) return;
  for (const Target& other : all_targets()) {
    const std::string objdump = other.binutil("objdump");
    if (find_program(objdump) && holds(formats_seen_by(objdump), other)) {
      tools_.refuse(fmt::format("{} was built for another architecture: {}, not {}", source,
                                other.name, target_.name));
    }
  }
  tools_.refuse(
      fmt::format("{} holds no {} object: it is damaged, or built for another architecture", source,
                  target_.object_format));
}

Words SwitchBuild::require_roles(const Symbols& symbols, const Words& objects) const {
  Words problems = problems_with_roles(user_, symbols);
  if (problems.empty()) return roles_to_fill(user_, symbols);
  // The partial link took from an archive only what the chosen shape names.
  const Finished whole = run_tool({tools_.symbol_lister(objects), {}, user_.folder});
  const Shape* other = shape_that_fits(read_symbols(whole.output));
  if (other && other != user_.shape) {
    problems = {fmt::format(
        "the sources have the symbols of the shape {0}, not of {1}: give {2}", other->name,
        user_.shape->name,
        user_.manifest.empty() ? "--shape " + other->name : R"("shape": ")" + other->name + '"')};
  }
  tools_.refuse(join(problems, "\n"));
}

// Renaming leaves no glue between the probes and the switch. All else becomes local, so that the
// user may have a `main`, or a function named like one of libxtc's.
void SwitchBuild::rename_roles(const Words& roles, const Words& new_symbols) const {
  Words words = {target_.binutil("objcopy"), combined()};
  Words kept;
  for (const std::string& role : roles) {
    append(words, {"--redefine-sym", user_.symbol_for(role) + "=" + guest_symbol(role)});
    // LLVM's objcopy goes by the old name, and GNU's by the new.
    append(kept, {user_.symbol_for(role), guest_symbol(role)});
  }
  if (!target_.windows) append(words, tools_.hiding_options(combined(), kept));
  for (const std::string& symbol : new_symbols) append(words, {"--add-symbol", symbol});
  tools_.run(words, "the symbols cannot be renamed");
}

fs::path SwitchBuild::link(const fs::path& guest_folder) const {
  Words words = target_.compile_command();
  if (tools_.inputs.sources.empty()) {
    for (const auto& [role, symbol] : user_.shape->default_symbols) {
      words.push_back(fmt::format("-Wl,-u,{1},--defsym={0}={1}", guest_symbol(role), symbol));
    }
  } else {
    append(words, link_inputs_);
  }

  // The recipe's paths start at its own folder, and the user's flags' at theirs.
  const std::string recipe = "link-" + user_.shape->name;
  for (const std::string& argument : read_recipe(guest_folder / (recipe + ".txt"))) {
    words.push_back(argument.starts_with(recipe + "/") ? (guest_folder / argument).string()
                                                       : argument);
  }
  fs::path guest = tools_.work / ("xtc-guest" + target_.program_suffix());
  if (!target_.windows) words.emplace_back("-no-pie");
  // zig would drop the marks of the compiled code, to which no symbol refers.
  if (target_.uses_zig()) words.emplace_back("-Wl,--no-gc-sections");
  append(words, tools_.inputs.ldflags);
  append(words, {"-o", guest});
  tools_.run(words, "the switch does not link");
  return guest;
}

}  // namespace xtc::host
