#include <memory>
#include <nlohmann/json.hpp>

#include "harness/cli/commands.hpp"
#include "harness/host/client/catalog.hpp"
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

using Targets = std::vector<const host::Target*>;

struct Arguments {
  host::Job job;
  bool json = false;
};

host::Tools missing_for(const host::Target& target) {
  host::Tools needed = tools_for(target, {.compiles = true});
  host::append(needed, tools_to_watch(target));
  return missing_from(needed);
}

// Returns what is missing.
host::Tools examine_tools(const Targets& targets, Document& document) {
  report::Table table{{{"target"}, {"compiler"}, {"runner"}, {"state"}}, {}};
  host::Tools all_missing;
  for (const host::Target* target : targets) {
    const host::Tools missing = missing_for(*target);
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

Exit list_missing(const Targets& targets) {
  nlohmann::ordered_json rows;
  bool ready = true;
  for (const host::Target* target : targets) {
    Words programs, packages;
    for (const host::Tool& tool : missing_for(*target)) {
      host::add_once(programs, tool.program);
      for (const std::string& package : tool.packages) host::add_once(packages, package);
    }
    ready = ready && programs.empty();
    rows.push_back({{"name", target->name},
                    {"compiler", host::shell_line(target->compile_command())},
                    {"missing_programs", programs},
                    {"missing_packages", packages}});
  }
  write_file("-", rows.dump(2) + "\n");
  return ready ? Exit::ok : Exit::inconclusive;
}

Targets targets_of(host::Job job) {
  if (job.targets.empty()) job.targets = {"all"};
  Targets targets;
  // The catalog is also proof that the installation is complete.
  for (const host::Subject& subject : select_subjects(job, peers_in(host::host_catalog()))) {
    if (targets.empty() || targets.back() != subject.target) targets.push_back(subject.target);
  }
  return targets;
}

Exit doctor(const Arguments& arguments) {
  const Targets targets = targets_of(arguments.job);
  if (arguments.json) return list_missing(targets);
  Document document;
  bool ready = examine_tools(targets, document).empty();
  if (arguments.job.targets.empty() && arguments.job.substrates.empty()) {
    document.emplace_back(Text("Not examined: " + join(host::targets_in_group("extra"), " ") +
                               ". For those, give --target extra. In the sources, "
                               "ci/install-packages extra installs what they need."));
  }
  const bool needs_cache = targets.size() > 1 || !targets.front()->is_host();
  if (needs_cache) ready = examine_cache(document) && ready;
  examine_noise(document);
  write_file("-", render_terminal(document, report::colour_for_stdout()));
  return ready ? Exit::ok : Exit::inconclusive;
}

}  // namespace

Command doctor_command() {
  const auto arguments = std::make_shared<Arguments>();
  return {"doctor",
          "Say what is missing, how to install it, and what disturbs timing",
          {"xtcbench doctor", "xtcbench doctor --target riscv64"},
          {{"--target", &arguments->job.targets, "LIST",
            "Targets to examine, all or extra. Default: all"},
           {"--substrate", &arguments->job.substrates, "LIST",
            "Only the targets of these, or of a manifest"},
           {"--json", &arguments->json, "",
            "Print only what each target lacks, as an array of objects"}},
          [arguments] { return static_cast<int>(doctor(*arguments)); }};
}

}  // namespace xtc::cli
