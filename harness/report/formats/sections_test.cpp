#include "harness/report/formats/formats.hpp"
#include "harness/report/formats/overview.hpp"
#include "harness/report/testing/support.hpp"

namespace xtc::report {
namespace {

std::string table_of(const Report& report) { return to_table(report, Colour::off); }

Check on(const std::string& target, Check check) {
  check.key.target = target;
  return check;
}

TEST(Sections, CostsStartFromTheBareSwitch) {
  const Report report =
      report_with({timed("asm", {1}, "mine"), timed("asm", {1}, "yield/2"), timed("asm", {1})});
  EXPECT_THAT(table_of(report), ContainsRegex("switch/ping-pong.*yield/2.*mine"));
}

TEST(Sections, OnlyAJudgedAbiCheckSaysWhatIsKept) {
  using enum Status;
  const Report report = report_with(
      {}, {checked("abi/registers", pass), checked("abi/entry", pass), checked("abi/teb", skip),
           checked("abi/signal", error), checked("abi/unwind", warn), checked("fiber/x", fail)});
  EXPECT_EQ(guarantees_of(matrix_of(report), report.checks[0].key).text(), "registers; not unwind");
}

TEST(Sections, ASkipIsTheWorstOnlyWhenNothingRan) {
  Tally tally;
  tally.add(Status::skip);
  EXPECT_EQ(tally.worst(), Status::skip);
  tally.add(Status::pass);
  EXPECT_EQ(tally.worst(), Status::pass);
}

TEST(Sections, AFailingTargetComesFirst) {
  const Report report = report_with(
      {}, {on("arm", checked("c", Status::pass)), on("s390x", checked("c", Status::fail))});
  EXPECT_THAT(table_of(report), ContainsRegex("s390x +asm.*arm +asm"));
}

TEST(Sections, AWaiverIsToldOnceAndBriefly) {
  Report report;
  for (const std::string target : {"a", "b", "c", "d", "e"}) {
    report.checks.push_back(on(target, checked("c", Status::waived, "leak " + target + "\nmore")));
  }
  EXPECT_THAT(table_of(report),
              HasSubstr("WAIVED  c of asm on 5 targets (5 rows)\n        on a: leak a\n\n"));
}

TEST(Sections, TheVerdictCountsWhatWasNotMeasured) {
  Report report = report_with({timed("asm", {1})});
  report.unmeasured = {unmeasured(Status::error)};
  EXPECT_THAT(table_of(report), HasSubstr("INCOMPLETE. 1 result; not measured: 1 error."));
}

TEST(Sections, EmulatedRowsAreNotSortedByCost) {
  const Report report = report_with({emulated(timed("slow", {2})), emulated(timed("fast", {1}))});
  EXPECT_EQ(cost_groups_of(report).at(0).first().key.substrate, "slow");
}

TEST(Sections, APairedRatioIsShownNativeOrEmulated) {
  Result result = timed("lean", {1});
  result.against = {"asm", "epoll", {0.5, 0.4, 0.6}};
  for (const Result& row : {result, emulated(result)}) {
    for (const char* format : {"table", "markdown", "html"}) {
      EXPECT_THAT(show(report_with({row}), format, Colour::off),
                  HasSubstr("0.500x asm epoll (0.400 to 0.600)"));
    }
  }
}

TEST(Sections, InstructionsComeFiveWorkloadsToATable) {
  Report report;
  for (int count = 1; count <= 6; ++count) {
    report.results.emplace_back(counted_at("asm", count)).key.name = "w" + std::to_string(count);
  }
  EXPECT_THAT(table_of(report), HasSubstr(R"(
  target  substrate  w1  w2  w3  w4  w5
  x86_64  asm         1   2   3   4   5

  target  substrate  w6
  x86_64  asm         6
)"));
}

TEST(Sections, ATargetSaysWhetherItIsEmulated) {
  Report report = report_with({});
  report.targets["arm"].emulated = true;
  EXPECT_THAT(to_markdown(report), ContainsRegex("arm [ |]* emulated.*-O2 [|] native"));
}

}  // namespace
}  // namespace xtc::report
