#include "harness/report/model/merge.hpp"

#include <memory>

#include "harness/cli/commands.hpp"
#include "harness/report/storage/report_file.hpp"
#include "harness/utility/files.hpp"
#include "harness/utility/text.hpp"

namespace xtc::cli {

Command merge_command() {
  struct Arguments {
    std::vector<std::string> files;
    std::string output;
  };
  const auto arguments = std::make_shared<Arguments>();
  return {
      .name = "merge",
      .summary = "Join the reports of a CI matrix into one",
      .examples = {"xtcbench merge shards/*.json -o report.json"},
      .options = {{"FILE", &arguments->files, "", "The reports", {}, true},
                  {"-o,--output", &arguments->output, "FILE", "- is standard output", {}, true}},
      .run = [arguments] {
        std::vector<report::Shard> shards;
        shards.reserve(arguments->files.size());
        for (const std::string& file : arguments->files) {
          shards.push_back({file, report::load_report(file)});
        }
        blaming_size_of(join(arguments->files, ", "),
                        [&] { write_file(arguments->output, to_json(merge(shards))); });
        return 0;
      }};
}

}  // namespace xtc::cli
