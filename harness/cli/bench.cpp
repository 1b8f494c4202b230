#include "harness/cli/commands.hpp"
#include "harness/cli/job_command.hpp"

namespace xtc::cli {

Command bench_command() {
  return job_command(
      {.name = "bench",
       .summary = "Time workloads, or count their instructions",
       .examples = {"xtcbench bench --workload 'switch/*' --against boost-context",
                    "xtcbench bench --target all --instructions --rounds 0 -o counts.json"}},
      {.measure = true});
}

}  // namespace xtc::cli
