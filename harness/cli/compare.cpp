#include <charconv>
#include <cmath>
#include <cstdio>
#include <memory>

#include "harness/cli/commands.hpp"
#include "harness/cli/output.hpp"
#include "harness/report/compare/show.hpp"
#include "harness/report/formats/sections.hpp"
#include "harness/report/storage/report_file.hpp"
#include "harness/utility/text.hpp"

namespace xtc::cli {
namespace {

using report::Metric;

struct Arguments {
  std::string before;
  std::vector<std::string> after;  // none, to rank
  std::string threshold;
  std::string metric;
  Output output;
};

double fraction_from_percent(std::string_view text) {
  const std::string_view digits = text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0));
  double percent = -1;
  const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), percent);
  if (parsed.ptr != digits.data() + digits.size() || !std::isfinite(percent) || percent < 0) {
    throw InputError("--threshold takes a percentage such as 5 or 2.5, not \"" + std::string(text) +
                     '"');
  }
  return percent / 100;
}

int run(const Arguments& arguments) {
  if (arguments.after.size() > 1) throw InputError("compare takes one report or two");
  report::CompareOptions options;
  if (!arguments.threshold.empty()) options.threshold = fraction_from_percent(arguments.threshold);
  for (const Metric metric : {Metric::time, Metric::instructions}) {
    if (arguments.metric == name_of(metric)) options.metric = metric;
  }

  report::Report before = report::load_report(arguments.before);
  const report::Comparison comparison =
      arguments.after.empty()
          ? rank(before, options)
          : compare(std::move(before), report::load_report(arguments.after.front()), options);

  const Output& output = arguments.output;
  std::vector<std::string> inputs = arguments.after;
  inputs.push_back(arguments.before);
  output.write(show(comparison, output.format(), output.colour()), inputs);
  if (!output.is_table_on_stdout()) {
    // A CI log must say why its job failed, wherever the rest went.
    report::Document gist = report::warnings_of(comparison.warnings);
    gist.emplace_back(outcome_of(comparison));
    std::fputs(render_terminal(gist, report::Colour::off).c_str(), stderr);
  }
  return static_cast<int>(comparison.exit_status());
}

}  // namespace

Command compare_command() {
  const auto arguments = std::make_shared<Arguments>();
  std::vector<Option> options{
      {"OLD", &arguments->before, "", "A report, or a Google Benchmark file", {}, true},
      {"NEW", &arguments->after, "", "Another. Without it, OLD's substrates are ranked"},
      {"--threshold", &arguments->threshold, "PERCENT", "Default: 5 for time, 0 for instructions"},
      {"--metric", &arguments->metric, "METRIC", "Default: both", {"time", "instructions"}},
  };
  for (const Option& option : arguments->output.options(report::comparison_formats())) {
    options.push_back(option);
  }
  return {.name = "compare",
          .summary = "Fail if a report is slower than an older one, or newly fails a check",
          .examples = {"xtcbench compare old.json new.json",
                       "xtcbench compare baseline.json new.json --metric instructions",
                       "xtcbench compare report.json"},
          .options = options,
          .run = [arguments] {
            std::vector<std::string> files = arguments->after;
            files.insert(files.begin(), arguments->before);
            return blaming_size_of(join(files, ", "), [&] { return run(*arguments); });
          }};
}

}  // namespace xtc::cli
