#include "harness/host/toolchain/tools.hpp"

#include <fmt/format.h>

#include "harness/host/system/build_facts.hpp"
#include "harness/host/system/process.hpp"
#include "harness/utility/error.hpp"
#include "harness/utility/text.hpp"

namespace xtc::host {
namespace {

Tools compiler_tools(const Target& target) {
  const Words packages = target.is_host() ? Words{"g++"} : target.compiler_packages;
  Tools tools = {{target.compiler(), packages}};
  if (target.uses_zig()) tools = {{target.compiler(), {}, "zig=" + target.zig->version}};
  for (const char* tool : {"ld", "nm", "objcopy", "objdump"}) {
    tools.push_back({target.binutil(tool), packages});
  }
  return tools;
}

Tools emulator_tools(const Target& target) {
  if (!target.windows) return {{target.emulator, {"qemu-user"}}};
  const Words packages = {"wine", "wine64"};
  return {{target.emulator, packages}, {"wineserver", packages}};
}

}  // namespace

Tools tools_for(const Target& target, Needs needs) {
  const bool cross = !target.is_host();
  Tools tools = cross || needs.compiles ? compiler_tools(target) : Tools{};
  if (cross) append(tools, {{"cmake", {"cmake"}}, {"ninja", {"ninja-build"}}});
  if ((cross && !needs.has_own_runner) || (needs.counts_instructions && !target.windows)) {
    append(tools, emulator_tools(target));
  }
  return tools;
}

Tools tools_to_watch(const Target& target) {
  return target.is_host() ? Tools{{"gdbserver", {"gdbserver"}}} : emulator_tools(target);
}

Tools objdump_for(const Target& target) {
  Tools tools = compiler_tools(target);
  std::erase_if(tools, [](const Tool& tool) { return !tool.program.ends_with("objdump"); });
  return tools;
}

Tools missing_from(const Tools& tools) {
  Tools missing;
  for (const Tool& tool : tools) {
    if (!find_program(tool.program)) missing.push_back(tool);
  }
  return missing;
}

std::string program_names(const Tools& tools) {
  Words programs;
  for (const Tool& tool : tools) add_once(programs, tool.program);
  return join(programs, " ");
}

std::string install_line(const Tools& tools) {
  Words debian;
  Words conda;
  for (const Tool& tool : tools) {
    for (const std::string& package : tool.packages) add_once(debian, package);
    if (!tool.conda_package.empty()) add_once(conda, tool.conda_package);
  }
  Words commands;
  if (!debian.empty()) commands.push_back("sudo apt-get install " + shell_line(debian));
  if (!conda.empty()) commands.push_back("micromamba install -c conda-forge " + shell_line(conda));
  return join(commands, " && ");
}

void require_tools(const Tools& tools) {
  const Tools missing = missing_from(tools);
  if (missing.empty()) return;
  throw InconclusiveError(fmt::format("missing from PATH: {}\nOn Debian or Ubuntu: {}",
                                      program_names(missing), install_line(missing)));
}

std::string version_of(const std::string& program) {
  const Finished asked =
      run_tool({{program, program == "zig" ? "version" : "--version"}, {{"WINEDEBUG", "-all"}}});
  for (const std::string& word : split(asked.output, " \n()-")) {
    if (word.find('.') != std::string::npos &&
        word.find_first_not_of("0123456789.") == std::string::npos) {
      return word;
    }
  }
  return "";
}

std::string compiler_description(const Target& target) {
  if (target.is_host()) return build_facts::compiler_version;
  if (target.uses_zig()) return "zig c++ " + version_of(target.compiler());
  // MinGW's compilers say "12-posix" to every question but this one.
  const Finished macros = run_tool({{target.compiler(), "-dM", "-E", "-x", "c++", "/dev/null"}});
  const Words words = split(macros.output, " \n");
  Words numbers;
  for (const char* macro : {"__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__"}) {
    for (std::size_t i = 1; i + 1 < words.size(); ++i) {
      if (words[i] == macro && words[i - 1] == "#define") numbers.push_back(words[i + 1]);
    }
  }
  return "g++ " + join(numbers, ".");
}

}  // namespace xtc::host
