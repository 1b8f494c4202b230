#include "harness/report/compare/comparison.hpp"
#include "harness/report/storage/report_file.hpp"
#include "harness/report/testing/support.hpp"

namespace xtc::report {
namespace {

TEST(Caveats, OtherCpusMatterToTimesAndOtherCompilersToAll) {
  const auto warnings = [](const Result& row, std::string Target::* field) {
    Report after = report_with({row});
    after.targets["x86_64"].*field = "other";
    return compare(report_with({row}), after, {}).warnings;
  };
  EXPECT_THAT(warnings(timed("a", around(1)), &Target::cpu),
              ElementsAre(StartsWith("different CPUs on x86_64: \"Some CPU\", then \"other\"")));
  EXPECT_THAT(warnings(timed("a", around(1)), &Target::runner),
              ElementsAre(StartsWith("different runners")));
  EXPECT_THAT(warnings(counted_at("a", 1), &Target::cpu), IsEmpty());
  EXPECT_THAT(warnings(counted_at("a", 1), &Target::flags),
              ElementsAre(StartsWith("different flags")));
  EXPECT_THAT(warnings(counted_at("a", 1), &Target::compiler),
              ElementsAre(StartsWith("different compilers")));
}

TEST(Caveats, APlainFileIsKnownByItsCoresCachesAndClock) {
  const Report plain = load_report(testdata("google-benchmark.json"));
  std::vector<Report> others(3, plain);
  others[0].context.num_cpus *= 2;
  others[1].context.caches.back().size *= 2;
  others[2].context.mhz_per_cpu *= 2;
  const auto warns = Contains(StartsWith("different CPUs"));
  for (const Report& other : others) EXPECT_THAT(compare(plain, other, {}).warnings, warns);
  EXPECT_THAT(compare(plain, plain, {}).warnings, Not(warns));
}

TEST(Caveats, EmulationAndEachRunsOwnWarningsAreTold) {
  Report before = report_with({emulated(timed("a", around(1)))});
  Report after = before;
  before.warnings = {"load"};
  after.warnings = {"scaling"};
  EXPECT_THAT(compare(before, after, {}).warnings,
              ElementsAre("old report: load", "new report: scaling", StartsWith("emulated times")));
}

}  // namespace
}  // namespace xtc::report
