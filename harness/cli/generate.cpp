#include <memory>

#include "harness/cli/commands.hpp"
#include "harness/cli/completion.hpp"
#include "harness/cli/man_page.hpp"
#include "harness/utility/files.hpp"

namespace xtc::cli {

Command generate_command() {
  struct Settings {
    std::string what;
    std::string output = "-";
  };
  const auto settings = std::make_shared<Settings>();
  return {
      .name = "generate",
      .summary = "Print the man page or the bash completion",
      .examples = {"source <(xtcbench generate bash)", "xtcbench generate man | man -l -"},
      .options = {{"what", &settings->what, "WHAT", "What to print", {"man", "bash"}, true},
                  {"-o,--output", &settings->output, "FILE", "Write it to this file"}},
      .run =
          [settings] {
            const auto generate = settings->what == "man" ? man_page : bash_completion;
            write_file(settings->output, generate(all_commands()));
            return 0;
          },
  };
}

}  // namespace xtc::cli
