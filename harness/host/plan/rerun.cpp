#include "harness/host/plan/rerun.hpp"

#include <fmt/format.h>

namespace xtc::host {
namespace {

Words rerun_words(const Job& job, const char* command, const Subject& subject,
                  const Words& selection) {
  Words words = {"xtcbench", command};
  append(words, subject.options());
  append(words, selection);
  if (!job.runner.empty()) append(words, {"--runner", job.runner});
  if (job.time_limit_seconds != Job{}.time_limit_seconds) {
    append(words, {"--time-limit", fmt::format("{}", job.time_limit_seconds)});
  }
  return words;
}

template <class Info>
Words rerun_words(const Job& job, const Planned<Info>& row, const char* command,
                  const char* option) {
  Words selection = {option, row.info.name};
  if (!row.poller.empty()) append(selection, {"--poller", row.poller});
  return rerun_words(job, command, *row.subject, selection);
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

std::string rerun_command(const Job& job, const Subject& subject) {
  return shell_line(rerun_words(job, job.verifies ? "verify" : "bench", subject, {}));
}

}  // namespace xtc::host
