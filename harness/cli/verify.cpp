#include "harness/cli/commands.hpp"
#include "harness/cli/job_command.hpp"

namespace xtc::cli {

Command verify_command() {
  return job_command(
      {.name = "verify",
       .summary = "Check that switches and the runtime keep their promises",
       .examples = {"xtcbench verify --target aarch64 --source switch.S --source make.c",
                    "xtcbench verify --target all --substrate mine.json --strict",
                    "xtcbench verify --target ppc64le --check abi/registers --gdb"}},
      {.verify = true});
}

}  // namespace xtc::cli
