#include <algorithm>

#include "harness/report/formats/formats.hpp"
#include "harness/report/testing/support.hpp"

namespace xtc::report {
namespace {

// As `run --target all` gives: nine targets, three substrates, and many workloads.
Report large_report() {
  Report report;
  for (const std::string substrate : {"asm", "lean", "libc"}) {
    for (const char target : std::string("abcdefghi")) {
      for (const std::string name : {"abi/registers", "fiber/a", "fiber/b", "fiber/c"}) {
        report.checks.push_back({{name, {target}, substrate, ""}, Status::pass, "", {}, ""});
      }
    }
    for (const std::string name : {"switch/ping-pong", "yield/2", "w/1", "w/2", "w/3", "w/4"}) {
      report.results.push_back(timed(substrate, {4.5}, name));
      report.results.back().key.target = "a";
    }
  }
  return report;
}

std::string summary_of(const Report& report, Costs costs = Costs::headline) {
  return to_summary(report, costs, Colour::off);
}

TEST(Summary, ASmallReportIsShownWhole) {
  const Report report =
      report_with({timed("asm", {1}, "w/1")}, {checked("c", Status::skip, "why")});
  EXPECT_EQ(summary_of(report), to_table(report, Colour::off));
}

TEST(Summary, ALargeOneHasTheMatrixWhatNeedsActionAndTheHeadlineCosts) {
  Report report = large_report();
  report.checks[5].status = Status::fail;
  report.checks[6].status = Status::warn;
  report.checks[6].message = "mind";
  report.checks[9].status = Status::skip;
  const std::string text = summary_of(report);
  EXPECT_LE(std::ranges::count(text, '\n'), 30);
  EXPECT_THAT(text, AllOf(ContainsRegex("\n  b +1 fail, 1 warn +pass +pass\n"),
                          HasSubstr("FAIL    fiber/a of asm on b"), HasSubstr("mind"),
                          ContainsRegex("\n  lean +4.50 +4.50  registers\n"), HasSubstr("FAILED."),
                          Not(HasSubstr("SKIP")), Not(HasSubstr("w/1"))));
  EXPECT_THAT(summary_of(report, Costs::all), HasSubstr("w/1"));
}

TEST(Summary, FailuresThatFollowFromABrokenAbiShareANotice) {
  Report report = large_report();
  for (const std::size_t i : {0, 1, 2, 3, 5}) {
    report.checks[i].status = Status::fail;
    report.checks[i].message = "reason " + std::to_string(i);
  }
  EXPECT_THAT(summary_of(report),
              AllOf(HasSubstr("reason 0"), HasSubstr("fiber/a, fiber/b, fiber/c of asm on a"),
                    Not(HasSubstr("reason 2")), HasSubstr("reason 5")));
}

TEST(Summary, ALineThatWouldFillTheScreenIsCutToAFewNames) {
  Report report;
  for (int i = 1000; i < 2000; ++i)
    report.checks.push_back(checked(std::to_string(i), Status::fail));
  EXPECT_THAT(summary_of(report), HasSubstr("1000, 1001, 1002, 1003 and 996 more of asm"));
  EXPECT_THAT(to_table(report, Colour::off), HasSubstr("1999"));
}

TEST(Summary, CrashesAtOnePlaceAreOneFindingWithEveryWaiver) {
  const auto crashed = [](const std::string& name, const std::string& place) {
    return checked(name, Status::fail,
                   name + " died\ncrashed in " + place + "\naccept with: --waive " + name);
  };
  EXPECT_THAT(summary_of(report_with(
                  {}, {crashed("a", "f+0x4"), crashed("b", "g+0x8"), crashed("c", "f+0x4")})),
              HasSubstr(R"(FAIL    a, c of asm on x86_64 (2 rows)
        a died
        crashed in f+0x4
        accept with: --waive a --waive c

FAIL    b of asm)"));
}

}  // namespace
}  // namespace xtc::report
