#include "harness/host/toolchain/inlined_copy.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/host/system/build_facts.hpp"
#include "harness/host/toolchain/installation.hpp"
#include "harness/utility/files.hpp"
#include "harness/utility/text.hpp"

namespace xtc::host {
namespace {

using Parts = std::vector<SwitchPart>;
using Outcome = std::variant<std::string, Fact>;

const Fact is_called{Topic::not_inlined,
                     "the switch is called, and brings no inline assembly into its caller"};
const Fact came_compiled{
    Topic::not_inlined,
    "clobbers were not judged: an object or an archive cannot be inlined. If its switch is inline "
    "assembly, give the C or C++ source"};

bool has(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

// GCC begins an `asm` statement with a comment that ends `"FILE" 1`, and Clang with one of `APP`.
bool has_inline_assembly(std::string_view assembly) {
  return has(assembly, "\" 1\n") || has(assembly, "APP\n");
}

std::string_view bare_caller_in(std::string_view assembly) {
  const std::string_view rest =
      assembly.substr(std::min(assembly.find("\nxtci_bare_caller:"), assembly.size()));
  return rest.substr(0,
                     std::min(rest.find("\t.size\txtci_bare_caller"), rest.find(".seh_endproc")));
}

// The source lines and the notes of a compiler's message would only bury it.
Fact error_of(const Finished& failed) {
  // The role is assembly at the top level of its file.
  if (has(failed.errors, "aliased to ") || has(failed.errors, "alias must point to")) {
    return is_called;
  }
  std::string words = failed.errors;
  for (const std::string& line : split(failed.errors, "\n")) {
    if (const std::size_t at = lowercase(line).find("error: "); at != std::string::npos) {
      words = line.substr(at);
      break;
    }
  }
  return {Topic::inlining_error, shortened(words, 300)};
}

class InlinedCopy {
 public:
  InlinedCopy(const SwitchTools& tools, const Parts& parts, const Symbols& defined)
      : tools_(tools), parts_(parts), defined_(defined) {}

  // Compiles `merged` as one file, and links the other parts to that.
  Outcome build(const Parts& merged) const {
    const std::string assembly = tools_.work / "inlined.s";
    const Finished compiled = tools_.attempt(compile_command(merged, assembly));
    if (!compiled.ending.clean()) return error_of(compiled);
    if (!has_inline_assembly(bare_caller_in(read_file(assembly, max_build_file_bytes)))) {
      return is_called;
    }
    const std::string object = tools_.work / "callers.o";
    const Finished assembled =
        tools_.attempt(tools_.compiler("assembler", {"-w", "-g0", "-c", assembly, "-o", object}));
    if (!assembled.ending.clean()) return error_of(assembled);

    Words objects = {tools_.fit_for_partial_link(object, "callers")};
    for (const SwitchPart& part : parts_) {
      if (std::ranges::count(merged, part.object, &SwitchPart::object) == 0) {
        objects.push_back(part.object);
      }
    }
    std::string copy = tools_.work / "inlined.o";
    const Finished linked = tools_.attempt(tools_.partial_link(objects, copy));
    if (!linked.ending.clean()) return error_of(linked);
    tools_.mend_partial_link(copy);
    // An include guard may have kept a header's implementation out of the merged file.
    for (const auto& [name, symbol] : tools_.symbols_of(copy, "--undefined-only")) {
      if (exports(defined_, name)) return Fact{Topic::inlining_error, name + " is left undefined"};
    }
    Words hide = {tools_.target.binutil("objcopy"), copy};
    append(hide, tools_.hiding_options(copy, {inlined_table}));
    tools_.run(hide, "the symbols cannot be renamed");
    return copy;
  }

 private:
  Words compile_command(const Parts& merged, const std::string& output) const {
    const Target& target = tools_.target;
    const bool is_clang =
        target.is_host() ? has(build_facts::compiler_version, "clang") : target.uses_zig();
    // Inlining is what a release build does, whatever the flags here. GCC would also look into a
    // noinline function for its clobbers, and Clang flattens only one level of calls.
    Words words = {"-w", "-O2", "-finline"};
    append(words, is_clang ? Words{"-mllvm", "-inline-threshold=10000"} : Words{"-fno-ipa-ra"});
    // A file that is not the first could no longer ask the C library for this itself.
    if (merged.size() > 1) words.emplace_back("-D_GNU_SOURCE=");
    for (const SwitchPart& part : merged) append(words, {"-include", part.source});
    words.push_back("-DXTC_SHAPE_" + tools_.user.shape->name);
    for (const std::string& role : tools_.user.shape->roles()) {
      words.push_back(fmt::format(R"(-DXTC_ROLE_{}="{}")", role, tools_.user.symbol_for(role)));
    }
    append(words,
           {"-S", source_folder() / "harness/guest/abi/inlined/users_switch.h", "-o", output});
    return tools_.compiler(merged.front().language, words);
  }

  const SwitchTools& tools_;
  const Parts& parts_;
  const Symbols& defined_;
};

}  // namespace

Outcome build_inlined_copy(const SwitchTools& tools, const Parts& parts, const Symbols& defined) {
  const auto defines_switch = [&](const SwitchPart& part) {
    return !part.language.empty() &&
           exports(tools.symbols_of(part.object), tools.user.symbol_for("switch"));
  };
  const auto home = std::ranges::find_if(parts, defines_switch);
  if (home == parts.end()) return came_compiled;
  if (home->is_assembly()) return is_called;

  // A wrapper's file may hold no assembly itself, so all files of its language are tried as one.
  Parts merged = {*home};
  std::ranges::copy_if(parts, std::back_inserter(merged), [&](const SwitchPart& part) {
    return &part != &*home && part.language == home->language;
  });
  const InlinedCopy copy(tools, parts, defined);
  Outcome outcome = copy.build(merged);
  const auto is = [&](Topic topic) {
    return std::holds_alternative<Fact>(outcome) && std::get<Fact>(outcome).topic == topic;
  };
  if (is(Topic::inlining_error) && merged.size() > 1) {
    const std::string error = std::get<Fact>(outcome).text;
    outcome = copy.build({*home});
    if (is(Topic::not_inlined)) {
      return Fact{Topic::not_inlined,
                  "clobbers were not judged: the switch's own file brings no inline assembly into "
                  "a caller, and the sources do not compile as one file (" +
                      error + ")"};
    }
  }
  const bool any_came_compiled = std::ranges::count(parts, "", &SwitchPart::language) > 0;
  return is(Topic::not_inlined) && any_came_compiled ? came_compiled : outcome;
}

}  // namespace xtc::host
