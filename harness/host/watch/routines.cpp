#include "harness/host/watch/routines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "harness/host/selection/names.hpp"
#include "harness/host/system/process.hpp"
#include "harness/utility/error.hpp"
#include "harness/utility/text.hpp"

namespace xtc::host::watch {
namespace {

// Each is called as an ordinary function. docs/watch.md has the same list.
constexpr std::string_view well_known[] = {
    "jump_fcontext",            // Boost.Context, and so Boost.Fiber, folly and PHP
    "ontop_fcontext",           // Boost.Context
    "swapcontext",              // the C library
    "libucontext_swapcontext",  // libucontext
    "coroutine_transfer",       // Ruby
    "co_switch",                // libco, of higan
    "coctx_swap",               // libco, of Tencent
    "acosw",                    // libaco
    "_mco_switch",              // minicoro
    "_tina_swap",               // Tina
    "marl_fiber_swap",          // marl
    "coro_transfer",            // libcoro
    "bthread_jump_fcontext",    // bRPC
    "swoole_jump_fcontext",     // Swoole
    "tb_context_jump",          // tbox
    "fiber_switchContext",      // D's runtime
    "xtc_context_switch",       // the `xtc` shape
};

// Their longjmp and unwinding load the stack pointer, and are no program's switch.
const Words system_libraries = {"ld-*",     "ld64.so*",     "ld.so*",       "libc.so*",
                                "libm.so*", "libgcc_s.so*", "libstdc++.so*"};
const Words system_functions = {"*longjmp*",          "_Unwind_*",       "_dl_*",
                                "*restore_core_regs", "__start_context", "_start"};

bool is_named(std::string_view symbol, const std::string& name) {
  if (symbol == name) return true;
  // Demangling is slow, and any mangled name holds its last part as it is.
  return symbol.starts_with("_Z") && symbol.find(name.substr(name.rfind(':') + 1)) != symbol.npos &&
         plain_name(symbol) == name;
}

}  // namespace

RoutineNames::RoutineNames(const Words& options) {
  for (const std::string& option : options) {
    const std::size_t equals = option.find('=');
    const Words names = split(option.substr(equals + 1), ",");
    if (names.empty() ||
        (equals != std::string::npos && lowercase(option.substr(0, equals)) != "switch")) {
      throw InputError("--symbol takes switch=NAME or switch=0xADDRESS, not " + option);
    }
    for (const std::string& name : names) {
      Choice& choice = chosen_.emplace_back(Choice{name, "", {}});
      const std::size_t start = name.rfind(':') + 1;
      if (!lowercase(name.substr(start)).starts_with("0x")) continue;
      const char* end = name.data() + name.size();
      const auto parsed = std::from_chars(&name[start + 2], end, choice.address.emplace(), 16);
      if (parsed.ec != std::errc() || parsed.ptr != end)
        throw InputError("--symbol: " + name + " is not an address");
      if (start > 0) choice.file = std::filesystem::path(name.substr(0, start - 1)).filename();
    }
  }
}

std::map<Word, std::string> RoutineNames::find_in(const Module& module, bool is_program) const {
  std::map<Word, std::string> found;
  for (const Module::Function& function : module.functions()) {
    if (are_well_known() && std::ranges::count(well_known, function.name) != 0) {
      found.emplace(function.entry, function.name);
    }
    for (const Choice& choice : chosen_) {
      if (is_named(function.name, choice.text)) found.emplace(function.entry, choice.text);
    }
  }
  for (const auto& [text, file, address] : chosen_) {
    if (!address || !(file.empty() ? is_program : file == module.file_name())) continue;
    const Word code = module.file().header().e_machine == EM_ARM ? *address & ~Word{1} : *address;
    const Module::Function* function = module.function_at(code);
    if (module.has_code_at(code))
      found.emplace(function && function->begin == code ? function->entry : code, text);
  }
  return found;
}

Words RoutineNames::chosen() const {
  Words texts;
  for (const Choice& choice : chosen_) add_once(texts, choice.text);
  return texts;
}

Words likely_switches(const Target& target, const Machine& machine, const Words& files) {
  Words found;
  for (const std::string& file : files) {
    const std::string file_name = std::filesystem::path(file).filename();
    if (matches_any(system_libraries, file_name)) continue;
    // A whole listing can be far longer than a tool may print.
    const Finished listing =
        run_tool({{"sh", "-c", R"("$0" -d --no-show-raw-insn -- "$1" | grep -E -e "$2")",
                   target.binutil("objdump"), file, machine.loads_sp},
                  {{"LC_ALL", "C"}}});
    const Module module(file, machine);
    for (const std::string& line : split(listing.output, "\n")) {
      Word address = 0;
      if (std::from_chars(line.data(), &line.back(), address, 16).ec != std::errc()) continue;
      const Module::Function* function = module.function_at(address);
      const std::string name =
          function ? plain_name(function->name) : fmt::format("the code round {:#x}", address);
      if (!matches_any(system_functions, name))
        add_once(found, printable(fmt::format("{} (in {})", name, file_name)));
    }
  }
  return found;
}

}  // namespace xtc::host::watch
