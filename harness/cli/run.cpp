#include "harness/cli/commands.hpp"
#include "harness/cli/job_command.hpp"

namespace xtc::cli {

Command run_command() {
  return job_command(
      {.name = "run",
       .summary = "Verify, then time what passed",
       .examples = {"xtcbench run --target all -o report.json",
                    "xtcbench run --shape fcontext --source libboost_context.a --name boost",
                    "xtcbench run --target aarch64 --runner 'ssh board'"}},
      {.verify = true, .measure = true});
}

}  // namespace xtc::cli
