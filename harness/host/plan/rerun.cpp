#include "harness/host/plan/rerun.hpp"

#include <fmt/format.h>

namespace xtc::host {
namespace {

template <class Info>
Words rerun_words(const Job& job, const Planned<Info>& row, const char* command,
                  const char* option) {
  Words words = {"xtcbench", command};
  append(words, row.contender->options());
  append(words, {option, row.info.name});
  if (!row.poller.empty()) append(words, {"--poller", row.poller});
  if (!job.runner.empty()) append(words, {"--runner", job.runner});
  if (job.time_limit_seconds != Job{}.time_limit_seconds) {
    append(words, {"--time-limit", fmt::format("{}", job.time_limit_seconds)});
  }
  return words;
}

}  // namespace

std::string rerun_command(const Job& job, const PlannedCheck& check) {
  Words words = rerun_words(job, check, "verify", "--check");
  for (const std::string& waiver : job.waivers) append(words, {"--waive", waiver});
  if (job.strict) words.emplace_back("--strict");
  return shell_line(words);
}

std::string rerun_command(const Job& job, const PlannedWorkload& workload) {
  Words words = rerun_words(job, workload, "bench", "--workload");
  if (job.instructions) words.emplace_back("--instructions");
  return shell_line(words);
}

}  // namespace xtc::host
