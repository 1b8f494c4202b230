#include "harness/report/model/report.hpp"

#include "harness/report/testing/support.hpp"

namespace xtc::report {
namespace {

TEST(Report, TheWorstCheckOrWorkloadSetsTheExit) {
  using enum Status;
  const std::tuple<Status, Status, Exit> pairs[] = {{warn, skip, Exit::ok},
                                                    {waived, pass, Exit::ok},
                                                    {error, pass, Exit::inconclusive},
                                                    {fail, error, Exit::failed}};
  for (const auto& [one, other, exit] : pairs) {
    for (const auto& [check, workload] : {std::pair{one, other}, std::pair{other, one}}) {
      Report report = report_with({}, {checked("c", check)});
      report.unmeasured = {unmeasured(workload)};
      EXPECT_EQ(exit_status(report), exit) << name_of(check) << ' ' << name_of(workload);
    }
  }
}

TEST(Report, ABenchmarksNameSaysEmulatedOnce) {
  Result result = emulated(timed("asm", {1}, "w"));
  EXPECT_EQ(benchmark_name(result), "w/x86_64/asm/emulated");
  result.key = {benchmark_name(result), "", "", ""};  // as read from a plain file
  EXPECT_EQ(benchmark_name(result), "w/x86_64/asm/emulated");
}

}  // namespace
}  // namespace xtc::report
