#include "harness/host/watch/watch.hpp"

#include <cstdio>
#include <memory>

#include "harness/cli/commands.hpp"
#include "harness/cli/job_command.hpp"
#include "harness/host/system/console.hpp"
#include "harness/host/system/interrupt.hpp"
#include "harness/report/formats/formats.hpp"
#include "harness/utility/files.hpp"

namespace xtc::cli {
namespace {

struct Arguments {
  host::watch::Request request;
  std::string output;
  bool verbose = false;
};

Exit watch(Arguments& arguments) {
  host::set_verbose(arguments.verbose);
  require_not_overwritten(arguments.request.command, arguments.output);
  if (!arguments.output.empty()) require_writable(arguments.output);
  arguments.request.output_to_stderr = arguments.output == "-";

  const auto [report, account, trouble] = host::watch::watch(arguments.request);
  host::throw_if_interrupted();
  if (arguments.request.output_to_stderr) std::fputs(account.c_str(), stderr);
  show_and_save("\n" + to_table(report, report::colour_for_stdout()) + account, report,
                arguments.output);
  const Exit status = exit_status(report);
  if (status == Exit::failed || trouble.empty()) return status;
  // The table has said it all, at length.
  if (!arguments.request.output_to_stderr) return Exit::inconclusive;
  throw InconclusiveError(trouble);
}

}  // namespace

Command watch_command() {
  const auto arguments = std::make_shared<Arguments>();
  host::watch::Request& request = arguments->request;
  return {
      .name = "watch",
      .summary = "Run a program unchanged, and check the switch inside it",
      .examples = {"xtcbench watch -- ruby fibers.rb",
                   "xtcbench watch --symbol switch=my_jump -o report.json -- build-ppc64le/test"},
      .options = {{"--symbol", &request.symbols, "switch=NAME",
                   "A routine's name or 0xADDRESS. Default: the well-known ones"},
                  {"--sysroot", &request.sysroot, "FOLDER",
                   "The program's libraries. Default: the cross compiler's"},
                  {"--switches", &request.switches, "N",
                   "Calls of each routine to plant patterns in. Default: 200"},
                  {"--name", &request.name, "NAME",
                   "Its name in the report. Default: the program's"},
                  {"--waive", &request.waivers, "CHECK",
                   "Accept its failure, or with :REGISTERS only their loss"},
                  {"--strict", &request.strict, "", "Fail on a warning"},
                  {"--time-limit", &request.time_limit_seconds, "SECONDS",
                   "For the whole program. Default: a day"},
                  {"-o,--output", &arguments->output, "FILE",
                   "Write the JSON report; - is standard output"},
                  {"-v,--verbose", &arguments->verbose, "", "Print every command that is run"}},
      .run =
          [arguments] {
            return host::run_interruptibly([&] { return static_cast<int>(watch(*arguments)); });
          },
      .program = &request.command};
}

}  // namespace xtc::cli
