#include <memory>

#include "harness/cli/commands.hpp"
#include "harness/cli/output.hpp"
#include "harness/report/formats/formats.hpp"
#include "harness/report/storage/report_file.hpp"

namespace xtc::cli {

Command report_command() {
  struct Arguments {
    std::string file;
    Output output;
  };
  const auto arguments = std::make_shared<Arguments>();
  std::vector<Option> options = arguments->output.options(report::report_formats());
  options.push_back(
      {"FILE", &arguments->file, "", "A report, or a Google Benchmark file", {}, true});
  return {.name = "report",
          .summary = "Show a saved report in another format",
          .examples = {"xtcbench report report.json --format html -o report.html",
                       "xtcbench report report.json --format markdown >> \"$GITHUB_STEP_SUMMARY\""},
          .options = options,
          .run = [arguments] {
            const std::string& file = arguments->file;
            const Output& output = arguments->output;
            blaming_size_of(file, [&] {
              output.write(show(report::load_report(file), output.format(), output.colour()),
                           {file});
            });
            return 0;
          }};
}

}  // namespace xtc::cli
