#include "harness/report/compare/show.hpp"

#include "harness/report/testing/support.hpp"
#include "harness/utility/json_input.hpp"

namespace xtc::report {
namespace {

// One row is unchanged, one slower and one missing, and a check could not be run.
std::string shown(const std::string& format) {
  const Report before =
      report_with({timed("same", {1, 1}), emulated(timed("slow", {2, 2})), timed("gone", {1, 1})},
                  {checked("c", Status::pass)});
  const Report after = report_with({timed("same", {1, 1}), emulated(timed("slow", {4, 4}))},
                                   {checked("c", Status::error, "no compiler")});
  return show(compare(before, after, {}), format, Colour::off);
}

TEST(Show, TheTableStartsWithTheRegressionAndEndsWithTheOutcome) {
  EXPECT_THAT(shown("table"),
              ContainsRegex("slow +2.00 ns emulated +4.00 ns emulated +2.000 .*gone.*same"
                            ".*c x86_64 asm: was pass, now error\n +no compiler"
                            ".*FAILED. Rows: 1 regression, 1 refused, 1 missing, 1 unchanged.\n$"));
}

TEST(Show, JunitFailsARegressionAndErrsOnWhatIsUnknown) {
  // The second error is the comparison's own, which is there even when no row is.
  EXPECT_THAT(shown("junit"), AllOf(HasSubstr(R"(tests="5" failures="1" errors="2">)"),
                                    HasSubstr(R"(skipped="1")")));
  EXPECT_THAT(show(compare({}, {}, {}), "junit", Colour::off), HasSubstr(R"(errors="1")"));
}

TEST(Show, NothingComparableSaysSo) {
  EXPECT_THAT(show(compare({}, {}, {}), "markdown", Colour::off), StartsWith("**INCONCLUSIVE"));
}

TEST(Show, CsvHasEveryFigure) {
  EXPECT_THAT(shown("csv"),
              HasSubstr("\ntime,switch/ping-pong,x86_64,same,,false,ns,1,1,1,1,1,unchanged,\r\n"));
}

TEST(Show, JsonHasTheExitAndEveryRow) {
  const JsonDocument document(shown("json"), "shown", Comments::refused);
  EXPECT_EQ(document.root().at("exit").number(), 1);
  const auto& rows = document.root().at("rows").items();
  ASSERT_EQ(rows.size(), 4U);
  EXPECT_EQ(rows[2]->at("verdict").string(), "regression");
  EXPECT_NEAR(rows[2]->at("ratio").number(), 2, 1e-9);
}

}  // namespace
}  // namespace xtc::report
