#include "harness/host/toolchain/switch_build.hpp"

#include <fmt/format.h>

#include <cstring>

#include "harness/host/selection/manifest.hpp"
#include "harness/host/system/console.hpp"
#include "harness/host/system/process.hpp"
#include "harness/host/toolchain/symbols.hpp"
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

// Tools take a leading - for an option and a leading @ for a file of options.
std::string as_operand(const std::string& path) {
  return path.starts_with('-') || path.starts_with('@') ? "./" + path : path;
}

std::string guest_symbol(const std::string& role) { return "xtc_foreign_" + role; }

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
    : user_(user), target_(target), inputs_(user.inputs_for(target)), work_(std::move(work)) {
  if (inputs_.sources.empty()) return;  // the C library's
  Words objects;
  for (const std::string& source : inputs_.sources) {
    const std::string object = object_from(as_operand(source), objects.size());
    objects.push_back(target_.windows ? with_unwind_table_aside(object, objects.size()) : object);
  }
  combine(objects);
  rename_roles(require_roles(objects));
}

std::string SwitchBuild::object_from(const std::string& source, std::size_t index) const {
  const fs::path path = fs::path(user_.folder) / source;
  const std::string shown = path.lexically_normal();
  if (access(path.c_str(), R_OK) != 0) {
    refuse(fmt::format("cannot read {}: {}", shown, std::strerror(errno)));
  }
  const std::optional<std::string> language = language_of(source);
  if (!language || !fs::is_regular_file(path)) {
    refuse(shown + " is not a source. " + advice_on_kind(path));
  }
  if (language->empty()) {
    require_own_architecture(source);
    return source;
  }

  // At -O2 a one-line wrapper is a tail call. Position-independent code would give it a frame on
  // some targets, which would save a register that the switch itself loses.
  std::string object = work_ / fmt::format("{}.o", index);
  Words words = target_.compile_command({"-O2", "-g"});
  if (!target_.windows) words.emplace_back("-fno-pie");
  if (*language == "c++") words.emplace_back("-std=gnu++20");
  for (const std::string& folder : inputs_.includes) append(words, {"-I", as_operand(folder)});
  append(words, inputs_.cflags);
  append(words, {"-fno-lto", "-c", "-x", *language, source, "-o", object});
  // The assembler's own words do not reveal a forgotten --target, or NASM's syntax.
  run(words, shown + " does not compile",
      language->starts_with("assembler")
          ? "It was read as GNU assembly for " + target_.name +
                ". For another processor give "
                "--target; for another assembler, give the object that it makes."
          : "");
  return object;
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
      refuse(fmt::format("{} was built for another architecture: {}, not {}", source, other.name,
                         target_.name));
    }
  }
  refuse(fmt::format("{} holds no {} object: it is damaged, or built for another architecture",
                     source, target_.object_format));
}

// PE's partial link sorts .pdata without moving its relocations, which corrupts the unwind tables.
// It leaves a section of another name alone, and the last link takes .pdata*.
std::string SwitchBuild::with_unwind_table_aside(const std::string& object,
                                                 std::size_t index) const {
  std::string copy = work_ / fmt::format("{}-aside", index);
  run({target_.binutil("objcopy"), "--rename-section", ".pdata=.pdata$user", object, copy},
      object + " cannot be read");
  return copy;
}

// A partial link sees no C library, so only the user's own code can fill a role.
void SwitchBuild::combine(const Words& objects) const {
  Words words = {target_.binutil("ld"), "-r", "-d", "-o", combined()};
  // A symbol that is made local must not stay in a group that the last link may discard.
  if (!target_.windows) words.emplace_back("--force-group-allocation");
  for (const std::string& role : user_.shape->roles()) {
    append(words, {"-u", user_.symbol_for(role)});
  }
  words.emplace_back("--start-group");
  append(words, objects);
  words.emplace_back("--end-group");
  run(words, "the sources do not link");
}

// Unless it is told the format, nm gives a Rust library's bitcode to any LLVM plugin that is
// installed, and dies if that is of another version.
Words SwitchBuild::listing_of(const Words& objects) const {
  Words words = {target_.binutil("nm"), "--defined-only", "--format=sysv"};
  if (!target_.uses_zig()) append(words, {"--target", target_.object_format});
  append(words, objects);
  return words;
}

Words SwitchBuild::require_roles(const Words& objects) const {
  const Symbols symbols = read_symbols(run(listing_of({combined()}), "the symbols cannot be read"));
  Words problems = problems_with_roles(user_, symbols);
  if (problems.empty()) return roles_to_fill(user_, symbols);
  // The partial link took from an archive only what the chosen shape names.
  const Finished whole = run_tool({listing_of(objects), {}, user_.folder});
  const Shape* other = shape_that_fits(read_symbols(whole.output));
  if (other && other != user_.shape) {
    problems = {fmt::format(
        "the sources have the symbols of the shape {0}, not of {1}: give {2}", other->name,
        user_.shape->name,
        user_.manifest.empty() ? "--shape " + other->name : R"("shape": ")" + other->name + '"')};
  }
  refuse(join(problems, "\n"));
}

// Renaming leaves no glue between the probes and the switch. All else becomes local, so that the
// user may have a `main`, or a function named like one of libxtc's.
void SwitchBuild::rename_roles(const Words& roles) const {
  Words words = {target_.binutil("objcopy"), combined()};
  for (const std::string& role : roles) {
    append(words, {"--redefine-sym", user_.symbol_for(role) + "=" + guest_symbol(role)});
    // PE's linker cannot resolve a reference to a local symbol in a section that it has merged.
    if (target_.windows) continue;
    // LLVM's objcopy goes by the old name, and GNU's by the new.
    append(words, {"-G", guest_symbol(role), "-G", user_.symbol_for(role)});
  }
  run(words, "the symbols cannot be renamed");
}

fs::path SwitchBuild::link(const fs::path& guest_folder) const {
  Words words = target_.compile_command();
  if (inputs_.sources.empty()) {
    for (const auto& [role, symbol] : user_.shape->default_symbols) {
      words.push_back(fmt::format("-Wl,-u,{1},--defsym={0}={1}", guest_symbol(role), symbol));
    }
  } else {
    words.push_back(combined());
  }

  // The recipe's paths start at its own folder, and the user's flags' at theirs.
  const std::string recipe = "link-" + user_.shape->name;
  for (const std::string& argument : read_recipe(guest_folder / (recipe + ".txt"))) {
    words.push_back(argument.starts_with(recipe + "/") ? (guest_folder / argument).string()
                                                       : argument);
  }
  fs::path guest = work_ / ("xtc-guest" + target_.program_suffix());
  if (!target_.windows) words.emplace_back("-no-pie");
  append(words, inputs_.ldflags);
  append(words, {"-o", guest});
  run(words, "the switch does not link");
  return guest;
}

std::string SwitchBuild::run(const Words& words, const std::string& failure,
                             const std::string& advice) const {
  const Finished finished = run_tool({words, {{"TMPDIR", work_}}, user_.folder});
  if (finished.ending.clean()) {
    if (!finished.errors.empty()) say_if_verbose(finished.errors);
    return finished.output;
  }
  const std::string text = shortened(finished.all_text(), 20'000);
  if (!finished.ending.signal.empty() || text.find(std::strerror(ENOSPC)) != std::string::npos) {
    throw InconclusiveError(
        fmt::format("{} {}\n{}", words.front(), finished.ending.describe(), text));
  }
  refuse(fmt::format("{}:\n{}{}", failure, text, advice));
}

void SwitchBuild::refuse(const std::string& problem) const {
  throw InputError(fmt::format("{} on {}: {}", user_.label(), target_.name, problem));
}

}  // namespace xtc::host
