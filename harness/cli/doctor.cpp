#include <memory>

#include "harness/cli/commands.hpp"
#include "harness/host/dialogue/catalog.hpp"
#include "harness/host/measure/benchmark_driver.hpp"
#include "harness/host/measure/noise.hpp"
#include "harness/host/selection/subjects.hpp"
#include "harness/host/system/interrupt.hpp"
#include "harness/host/toolchain/cache.hpp"
#include "harness/host/toolchain/tools.hpp"
#include "harness/report/formats/document.hpp"
#include "harness/utility/files.hpp"
#include "harness/utility/text.hpp"

namespace xtc::cli {
namespace {

using host::Words;
using report::Document;
using report::Heading;
using report::Text;
using report::Tone;

// Returns what is missing.
host::Tools examine_tools(const std::vector<const host::Target*>& targets, Document& document) {
  report::Table table{{{"target"}, {"compiler"}, {"runner"}, {"state"}}, {}};
  host::Tools all_missing;
  for (const host::Target* target : targets) {
    host::Tools needed = tools_for(*target, {.compiles = true});
    host::append(needed, tools_to_watch(*target));
    const host::Tools missing = missing_from(needed);
    host::append(all_missing, missing);
    const auto named = [&](const std::string& program) {
      return host::find_program(program) ? program + " " + host::version_of(program) : "";
    };
    table.rows.push_back({target->name, named(target->compiler()),
                          target->is_host() ? "native" : named(target->emulator),
                          missing.empty()
                              ? Text("ready", Tone::good)
                              : Text("missing " + host::program_names(missing), Tone::bad)});
  }
  append(document, {Heading{"Tools"}, table});
  if (!all_missing.empty()) {
    document.emplace_back(Text("Install with: " + install_line(all_missing)));
  }
  return all_missing;
}

bool examine_cache(Document& document) {
  document.emplace_back(Heading{"Cache"});
  try {
    host::require_writable_cache(host::cache_subfolder("guests"));
    document.emplace_back(Text(host::cache_folder().string()));
    return true;
  } catch (const CommandError& error) {
    document.emplace_back(Text(error.what(), Tone::bad));
    return false;
  }
}

void examine_noise(Document& document) {
  const host::LoadMeter meter;
  host::sleep_interruptibly(std::chrono::milliseconds(250));
  Words warnings = host::machine_warnings(host::machine_context(), meter.others_load());
  if (host::in_virtual_machine()) {
    warnings.emplace_back(
        "This is a virtual machine, whose neighbours take time that it cannot see. Prefer "
        "--against, which times both sides together, or --instructions.");
  }
  document.emplace_back(Heading{"Timing noise"});
  for (const std::string& warning : warnings) document.emplace_back(Text(warning, Tone::caution));
  if (warnings.empty()) {
    document.emplace_back(Text("No load and no frequency scaling.", Tone::good));
  }
}

int doctor(const Words& lists) {
  const auto targets = host::select_targets(lists.empty() ? Words{"all"} : lists);
  host::host_catalog();  // fails if the installation is incomplete
  Document document;
  bool ready = examine_tools(targets, document).empty();
  if (lists.empty()) {
    document.emplace_back(Text("Not examined: " + join(host::targets_in_group("extra"), " ") +
                               ". For those, give --target extra. In the sources, "
                               "ci/install-packages extra installs what they need."));
  }
  const bool needs_cache = targets.size() > 1 || !targets.front()->is_host();
  if (needs_cache) ready = examine_cache(document) && ready;
  examine_noise(document);
  write_file("-", render_terminal(document, report::colour_for_stdout()));
  return static_cast<int>(ready ? Exit::ok : Exit::inconclusive);
}

}  // namespace

Command doctor_command() {
  const auto targets = std::make_shared<Words>();
  return {"doctor",
          "Say what is missing, how to install it, and what disturbs timing",
          {"xtcbench doctor", "xtcbench doctor --target riscv64"},
          {{"--target", targets.get(), "LIST", "Targets to examine, all or extra. Default: all"}},
          [targets] { return doctor(*targets); }};
}

}  // namespace xtc::cli
