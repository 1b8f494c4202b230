#include "harness/host/toolchain/switch_tools.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <cstring>

#include "harness/host/system/console.hpp"
#include "harness/utility/error.hpp"
#include "harness/utility/files.hpp"
#include "harness/utility/text.hpp"

namespace xtc::host {
namespace {

constexpr std::size_t most_tool_text = 20'000;

}  // namespace

std::string as_operand(const std::string& path) {
  return path.starts_with('-') || path.starts_with('@') ? "./" + path : path;
}

Words SwitchTools::compiler(const std::string& language, const Words& arguments) const {
  Words words = target.compile_command({"-O2", "-g"});
  if (!target.windows) words.emplace_back("-fno-pie");
  if (target.uses_zig()) words.emplace_back("-fno-sanitize=undefined");  // zig adds it at -O0
  if (language == "c++") words.emplace_back("-std=gnu++20");
  for (const std::string& folder : inputs.includes) append(words, {"-I", as_operand(folder)});
  append(words, inputs.cflags);
  append(words, {"-fno-lto", "-x", language});
  append(words, arguments);
  return words;
}

Words SwitchTools::partial_link(const Words& objects, const std::string& output) const {
  Words words = {target.binutil("ld"), "-r", "-d", "-o", output};
  // A symbol that is made local must not stay in a group that the last link may discard.
  if (!target.windows) words.emplace_back("--force-group-allocation");
  for (const std::string& role : user.shape->roles()) append(words, {"-u", user.symbol_for(role)});
  words.emplace_back("--start-group");
  append(words, objects);
  words.emplace_back("--end-group");
  return words;
}

// Unless it is told the format, nm gives a Rust library's bitcode to any LLVM plugin that is
// installed, and dies if that is of another version.
Words SwitchTools::symbol_lister(const Words& objects, const std::string& which) const {
  Words words = {target.binutil("nm"), which, "--format=sysv"};
  if (!target.uses_zig()) append(words, {"--target", target.object_format});
  append(words, objects);
  return words;
}

Finished SwitchTools::attempt(const Words& words) const {
  Finished finished = run_tool({words, {{"TMPDIR", work}, {"LANGUAGE", "en"}}, user.folder});
  if (finished.ending.clean()) return finished;
  const std::string text = shortened(finished.all_text(), most_tool_text);
  if (!finished.ending.signal.empty() || text.find(std::strerror(ENOSPC)) != std::string::npos) {
    throw InconclusiveError(
        fmt::format("{} {}\n{}", words.front(), finished.ending.describe(), text));
  }
  return finished;
}

std::string SwitchTools::run(const Words& words, const std::string& failure,
                             const std::string& advice) const {
  const Finished finished = attempt(words);
  if (!finished.ending.clean()) {
    refuse(
        fmt::format("{}:\n{}{}", failure, shortened(finished.all_text(), most_tool_text), advice));
  }
  if (!finished.errors.empty()) say_if_verbose(finished.errors);
  return finished.output;
}

Symbols SwitchTools::symbols_of(const std::string& object, const std::string& which) const {
  return read_symbols(run(symbol_lister({object}, which), "the symbols cannot be read"));
}

// PE's partial link sorts .pdata without moving its relocations, which corrupts the unwind tables.
// It leaves a section of another name alone, and the last link takes .pdata*. And .drectve would
// export the roles by names that they are about to lose.
std::string SwitchTools::fit_for_partial_link(const std::string& object,
                                              const std::string& stem) const {
  if (!target.windows) return object;
  std::string copy = work / (stem + "-aside");
  run({target.binutil("objcopy"), "--rename-section", ".pdata=.pdata$user", "--remove-section",
       ".drectve", object, copy},
      object + " cannot be read");
  return copy;
}

// When two objects have the same inline function, PE's partial link drops one's section but keeps
// its symbol, undefined. objcopy would point the other's relocations at that, by its name.
void SwitchTools::mend_partial_link(const std::string& object) const {
  if (!target.windows) return;
  using boost::endian::load_little_u16, boost::endian::load_little_u32;
  constexpr std::size_t symbol_size = 18;
  constexpr unsigned char static_class = 3;
  std::string file = read_file(object, max_build_file_bytes);
  auto* const coff = reinterpret_cast<unsigned char*>(file.data());
  const std::size_t table = load_little_u32(coff + 8);
  const std::size_t count = load_little_u32(coff + 12);
  for (std::size_t i = 0; i < count; ++i) {
    unsigned char* const symbol = coff + table + i * symbol_size;
    const bool is_undefined = load_little_u16(symbol + 12) == 0;
    if (is_undefined && symbol[16] == static_class)
      std::ranges::copy(std::string_view(".dropped"), symbol);
    i += symbol[17];  // its auxiliary records
  }
  write_file(object, file);
}

// A symbol is made local where that works, and otherwise gets another name. objcopy leaves a unique
// symbol global. PE's linker cannot refer to a local one in a section that it has merged, nor
// MIPS's call one through the GOT.
Words SwitchTools::hiding_options(const std::string& object, const Words& kept) const {
  const bool can_make_local = !target.windows && !target.name.starts_with("mips");
  const std::string suffix = std::filesystem::path(object).stem();
  std::string renamings = "# old new\n";
  for (const auto& [name, symbol] : symbols_of(object)) {
    if ((can_make_local ? symbol.unique : symbol.global) && !contains(kept, name)) {
      renamings += fmt::format("{0} {0}.{1}\n", name, suffix);
    }
  }
  write_file(object + ".names", renamings);
  Words options = {"--redefine-syms", object + ".names"};
  if (!can_make_local) return options;
  for (const std::string& symbol : kept) append(options, {"--keep-global-symbol", symbol});
  return options;
}

void SwitchTools::refuse(const std::string& problem) const {
  throw InputError(fmt::format("{} on {}: {}", user.label(), target.name, problem));
}

}  // namespace xtc::host
