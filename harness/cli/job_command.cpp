#include "harness/cli/job_command.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <memory>

#include "harness/host/run_job.hpp"
#include "harness/host/selection/names.hpp"
#include "harness/host/system/console.hpp"
#include "harness/host/system/interrupt.hpp"
#include "harness/host/verify/debugger.hpp"
#include "harness/report/formats/formats.hpp"
#include "harness/report/storage/report_file.hpp"
#include "harness/utility/files.hpp"
#include "harness/utility/text.hpp"

namespace xtc::cli {
namespace {

using report::Report;
using Options = std::vector<Option>;

struct Arguments {
  host::Job job;
  std::string output;
  bool verbose = false;
  bool gdb = false;
};

Options selection_options(host::Job& job) {
  return {
      {"--target", &job.targets, "LIST", "Targets, all or extra. Default: host"},
      {"--substrate", &job.substrates, "LIST", "Substrates, peers or manifests. Default: all"},
      {"--poller", &job.pollers, "LIST", "Pollers, or all"},
  };
}

Options verify_options(Arguments& arguments) {
  host::Job& job = arguments.job;
  return {
      {"--check", &job.checks, "GLOB", "Checks. Default: all but stress/*"},
      {"--waive", &job.waivers, "CHECK", "Accept its failure, or with :REGISTERS only their loss"},
      {"--strict", &job.strict, "", "Fail on a warning"},
      {"--gdb", &arguments.gdb, "", "Start one check under a debugger"},
  };
}

Options measure_options(host::Job& job) {
  return {
      {"--workload", &job.workloads, "GLOB", "Workloads. Default off the host: switch/* yield/2"},
      {"--against", &job.against, "SUBSTRATE", "Give paired ratios to this substrate or manifest"},
      {"--instructions", &job.instructions, "", "Count exact instructions per operation"},
      {"--rounds", &job.rounds, "N", "Samples of each result; 0 only counts instructions"},
  };
}

Options switch_options(host::SwitchOptions& user) {
  return {
      {.names = "--source",
       .value = &user.sources,
       .placeholder = "FILE",
       .help = "Your own switch: .S .s .asm .c .cc .cpp .o .a",
       .takes_several = true},
      {"--shape", &user.shape, "SHAPE", "Its interface. Default: xtc", host::shape_names()},
      {"--symbol", &user.symbols, "ROLE=NAME", "Its symbol for size, get, make or switch"},
      {"--cflag", &user.cflags, "FLAG", "A flag for compiling it"},
      {"--ldflag", &user.ldflags, "FLAG", "A flag for linking it"},
      {"--name", &user.name, "NAME", "Its name in the report. Default: custom"},
  };
}

Options running_options(Arguments& arguments) {
  host::Job& job = arguments.job;
  return {
      {"--runner", &job.runner, "COMMAND",
       "Run the guests through this: 'ssh board', kernel:IMAGE"},
      {"--time-limit", &job.time_limit_seconds, "SECONDS", "For one check. Default: 10"},
      {"-o,--output", &arguments.output, "FILE", "Write the JSON report; - is standard output"},
      {"-v,--verbose", &arguments.verbose, "", "Print every row, and every command that is run"},
  };
}

void require_valid_options(const Arguments& arguments) {
  const host::Job& job = arguments.job;
  host::require_time_limit(job.time_limit_seconds);
  if (job.rounds && (*job.rounds < 0 || *job.rounds > 10000)) {
    throw InputError("--rounds takes from 0 to 10000");
  }
  if (job.rounds == 0 && (!job.instructions || !job.against.empty())) {
    throw InputError("--rounds 0 times nothing: it needs --instructions, and excludes --against");
  }
  if (arguments.gdb && !arguments.output.empty()) throw InputError("--gdb writes no report");
  for (const host::Words& inputs :
       {job.user_switch.sources, job.substrates, host::split_lists(job.substrates)}) {
    require_not_overwritten(inputs, arguments.output);
  }
}

// The runner's arguments may name a host, and reports get published.
Report without_runner(Report report, const std::string& runner) {
  host::Words arguments = host::split(runner, " \t@'\"");
  if (arguments.empty()) return report;
  arguments.erase(arguments.begin());
  // Options and short words name nothing, and would be found inside other words.
  std::erase_if(arguments,
                [](const auto& word) { return word.starts_with('-') || word.size() <= 2; });
  const auto hide = [&](std::string& message, std::string& rerun) {
    rerun = replace_all(rerun, "--runner " + host::shell_quoted(runner), "--runner RUNNER");
    for (const std::string& word : arguments) message = replace_all(message, word, "<runner>");
  };
  for (report::Check& check : report.checks) hide(check.message, check.rerun);
  for (report::Unmeasured& row : report.unmeasured) hide(row.reason, row.rerun);
  return report;
}

// Why a report without a failure is still no answer; empty if it is one.
std::string what_is_lacking(const host::Job& job, const Report& report) {
  const auto ran = [](const report::Check& check) { return check.status != report::Status::skip; };
  const auto counted = [](const report::Result& result) { return result.instructions.has_value(); };
  if (report.results.empty() && std::ranges::none_of(report.checks, ran)) {
    return "nothing that was selected can run here";
  }
  if (job.instructions && std::ranges::none_of(report.results, counted)) {
    return "no instructions were counted: that takes a deterministic workload on a Linux target";
  }
  const auto paired = [](const report::Result& result) { return result.against.has_value(); };
  if (!job.against.empty() && std::ranges::none_of(report.results, paired)) {
    return "no selected workload runs on both " + job.against + " and another substrate";
  }
  return "";
}

std::string table_for(const Arguments& arguments, const Report& report) {
  const report::Colour colour = report::colour_for_stdout();
  if (arguments.verbose) return to_table(report, colour);
  const host::Job& job = arguments.job;
  const bool asked_for_costs =
      !job.verifies || !job.workloads.empty() || !job.against.empty() || job.instructions;
  return to_summary(report, asked_for_costs ? report::Costs::all : report::Costs::headline, colour);
}

Exit run(const Arguments& arguments) {
  require_valid_options(arguments);
  host::set_verbose(arguments.verbose);
  if (arguments.gdb) return host::debug(arguments.job);
  if (!arguments.output.empty()) require_writable(arguments.output);

  const auto [report, refused] = host::run_job(arguments.job);
  host::throw_if_interrupted();
  show_and_save(table_for(arguments, report), without_runner(report, arguments.job.runner),
                arguments.output);

  if (!refused.empty()) throw InputError("does not build: " + join(refused, ", "));
  if (const Exit status = exit_status(report); status != Exit::ok) return status;
  const std::string lacking = what_is_lacking(arguments.job, report);
  if (!lacking.empty()) throw InconclusiveError(lacking);
  return Exit::ok;
}

}  // namespace

void require_not_overwritten(const std::vector<std::string>& inputs, const std::string& output) {
  for (const std::string& input : inputs) {
    if (std::error_code absent; std::filesystem::equivalent(input, output, absent)) {
      throw InputError("-o would overwrite " + input + ", which is an input");
    }
  }
}

void show_and_save(const std::string& table, const Report& report, const std::string& output) {
  // The table comes first, so that a full disk does not lose the results as well.
  const bool shown =
      output == "-" || (std::fputs(table.c_str(), stdout) >= 0 && std::fflush(stdout) == 0);
  const int output_error = errno;
  if (!output.empty()) save_report(report, output);
  if (!shown && output_error != EPIPE) {
    throw InputError(std::string("cannot write standard output: ") + std::strerror(output_error));
  }
}

Command job_command(Command command, Stages stages) {
  const auto arguments = std::make_shared<Arguments>();
  host::Job& job = arguments->job;
  job.verifies = stages.verify;
  job.measures = stages.measure;
  for (const Options& options :
       {selection_options(job), stages.verify ? verify_options(*arguments) : Options{},
        stages.measure ? measure_options(job) : Options{}, switch_options(job.user_switch),
        running_options(*arguments)}) {
    host::append(command.options, options);
  }
  command.run = [arguments] {
    return host::run_interruptibly([&] { return static_cast<int>(run(*arguments)); });
  };
  return command;
}

}  // namespace xtc::cli
