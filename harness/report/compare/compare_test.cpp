#include "harness/report/compare/comparison.hpp"
#include "harness/report/formats/formats.hpp"
#include "harness/report/storage/report_file.hpp"
#include "harness/report/testing/support.hpp"

namespace xtc::report {
namespace {

Comparison compare_rows(const Result& before, const Result& after, CompareOptions options = {}) {
  return compare(report_with({before}), report_with({after}), options);
}

Verdict verdict_of(const Result& before, const Result& after, CompareOptions options = {}) {
  return compare_rows(before, after, options).changes.at(0).verdict;
}

std::vector<Verdict> verdicts_of(const Comparison& comparison) {
  std::vector<Verdict> verdicts;
  verdicts.reserve(comparison.changes.size());
  for (const Change& change : comparison.changes) verdicts.push_back(change.verdict);
  return verdicts;
}

TEST(Compare, TimeRegressesPastFivePercent) {
  const Result before = timed("asm", around(100));
  EXPECT_EQ(verdict_of(before, timed("asm", around(105))), Verdict::unchanged);
  EXPECT_EQ(verdict_of(before, timed("asm", around(90))), Verdict::improvement);
  EXPECT_EQ(verdict_of(before, timed("asm", around(110)), {{}, 0.2}), Verdict::unchanged);
  EXPECT_EQ(verdict_of(before, timed("asm", around(103)), {{}, 0.02}), Verdict::regression);

  const Comparison slower = compare_rows(before, timed("asm", around(106)));
  EXPECT_EQ(slower.exit_status(), Exit::failed);
  EXPECT_NEAR(slower.changes[0].ratio->value, 1.06, 1e-9);
  EXPECT_THAT(slower.warnings, IsEmpty());
}

TEST(Compare, ADifferenceWithinTheNoiseWarnsButPasses) {
  const Comparison noisy = compare_rows(timed("asm", {80, 100, 120}), timed("asm", {90, 110, 140}));
  EXPECT_THAT(verdicts_of(noisy), ElementsAre(Verdict::unsure));
  EXPECT_EQ(noisy.exit_status(), Exit::ok);
  EXPECT_EQ(verdict_of(timed("asm", {90, 110, 140}), timed("asm", {80, 100, 120})),
            Verdict::unsure);
  EXPECT_THAT(noisy.warnings, ElementsAre(HasSubstr("more --rounds")));
}

TEST(Compare, ARowThatFlipsBetweenRegimesMustClearThemAll) {
  Result before = timed("asm", around(280));
  std::fill_n(before.samples.begin(), 10, 9000);
  EXPECT_EQ(verdict_of(before, timed("asm", around(1100))), Verdict::unsure);
  EXPECT_EQ(verdict_of(before, timed("asm", around(20000))), Verdict::regression);
  EXPECT_EQ(verdict_of(timed("asm", around(1100)), before), Verdict::unsure);
}

TEST(Compare, WithoutRepetitionsTheThresholdDecidesAndSaysSo) {
  const Comparison single = compare_rows(timed("asm", {100}), timed("asm", {120}));
  EXPECT_EQ(single.exit_status(), Exit::failed);
  EXPECT_FALSE(single.changes[0].has_interval);
  EXPECT_THAT(single.warnings, ElementsAre(HasSubstr("no repetitions")));
}

TEST(Compare, AggregatesAloneStillGiveAnInterval) {
  Result before = timed("asm", {100});
  Result after = timed("asm", {110});
  before.spread = after.spread = Spread{10, 0.01};
  EXPECT_EQ(verdict_of(before, after), Verdict::regression);
  before.spread = after.spread = Spread{10, 0.2};
  EXPECT_EQ(verdict_of(before, after), Verdict::unsure);
}

TEST(Compare, TheReferenceTellsASlowerMachineFromSlowerCode) {
  const auto run = [](double cost, double reference) {
    Result result = timed("asm", around(cost));
    result.reference_samples.assign(result.samples.size(), reference);
    return result;
  };
  const Comparison throttled = compare_rows(run(100, 1), run(120, 1.2));
  EXPECT_EQ(throttled.exit_status(), Exit::ok);
  EXPECT_THAT(throttled.warnings, ElementsAre(HasSubstr("20% slower")));
  EXPECT_EQ(verdict_of(run(100, 1), run(104, 0.95)), Verdict::regression);
  // A cost that waits on memory stays put when the clock speeds up.
  EXPECT_EQ(verdict_of(run(100, 1), run(100, 0.8)), Verdict::unsure);
  EXPECT_EQ(verdict_of(run(100, 0.8), run(100, 1)), Verdict::unsure);
}

TEST(Compare, AnyMoreInstructionsRegress) {
  const Result before = counted_at("asm", 1000);
  EXPECT_EQ(verdict_of(before, counted_at("asm", 1000)), Verdict::unchanged);
  EXPECT_EQ(verdict_of(before, counted_at("asm", 1000.5)), Verdict::regression);
  EXPECT_EQ(verdict_of(counted_at("asm", 0), counted_at("asm", 0)), Verdict::unchanged);
  EXPECT_EQ(verdict_of(counted_at("asm", 0), counted_at("asm", 1)), Verdict::regression);
  EXPECT_EQ(verdict_of(before, counted_at("asm", 999)), Verdict::improvement);
  EXPECT_EQ(verdict_of(before, counted_at("asm", 1001), {{}, 0.1}), Verdict::regression);
  EXPECT_EQ(verdict_of(before, counted_at("asm", 1001), {Metric::instructions, 0.1}),
            Verdict::unchanged);
}

TEST(Compare, ChecksAreJudgedByHowTheirStatusMoved) {
  using enum Status;
  const std::tuple<Status, Status, Verdict, Exit> moves[] = {
      {pass, fail, Verdict::regression, Exit::failed},
      {waived, fail, Verdict::regression, Exit::failed},
      {fail, fail, Verdict::still_failing, Exit::ok},
      {fail, pass, Verdict::improvement, Exit::ok},
      {pass, warn, Verdict::changed, Exit::ok},
      {pass, error, Verdict::refused, Exit::inconclusive},
      {skip, skip, Verdict::unchanged, Exit::inconclusive},
  };
  for (const auto& [before, after, verdict, exit] : moves) {
    const Comparison comparison = compare(report_with({}, {checked("c", before)}),
                                          report_with({}, {checked("c", after)}), {});
    EXPECT_THAT(verdicts_of(comparison), ElementsAre(verdict)) << name_of(before) << name_of(after);
    EXPECT_EQ(comparison.exit_status(), exit) << name_of(before) << name_of(after);
  }
}

TEST(Compare, ANewFailureCannotHide) {
  Report before = report_with({timed("asm", {1})}, {checked("c", Status::fail)});
  before.checks[0].lost = {"d8"};
  Report more_lost = before;
  more_lost.checks[0].lost = {"d8", "d9"};
  Report added = before;
  added.checks.push_back(checked("new", Status::fail));
  Report crashed = report_with({}, before.checks);
  crashed.unmeasured = {{before.results[0].key, Status::fail, "SIGSEGV", ""}};
  for (const Report& after : {more_lost, added, crashed}) {
    EXPECT_EQ(compare(before, after, {}).exit_status(), Exit::failed);
  }
}

TEST(Compare, AddedAndMissingRowsAreListed) {
  const Comparison comparison = compare(report_with({timed("a", {1}), timed("b", {1})}),
                                        report_with({timed("b", {1}), timed("c", {1})}), {});
  EXPECT_THAT(verdicts_of(comparison),
              ElementsAre(Verdict::unchanged, Verdict::added, Verdict::missing));
  EXPECT_EQ(comparison.exit_status(), Exit::ok);
}

TEST(Compare, NothingComparableIsNeverAPass) {
  EXPECT_EQ(compare({}, {}, {}).exit_status(), Exit::inconclusive);
  EXPECT_EQ(compare_rows(timed("a", {1}), timed("b", {1})).exit_status(), Exit::inconclusive);
  const Report uncounted = report_with({timed("a", {1})}, {checked("c", Status::pass)});
  EXPECT_EQ(compare(uncounted, uncounted, {Metric::instructions, {}}).exit_status(),
            Exit::inconclusive);
}

TEST(Compare, EmulatedAgainstNativeTimeIsRefusedButCountsCarry) {
  Result native = timed("asm", around(5));
  native.instructions = 21;
  const Comparison comparison = compare_rows(native, emulated(native));
  EXPECT_THAT(verdicts_of(comparison), ElementsAre(Verdict::refused, Verdict::unchanged));
  EXPECT_FALSE(comparison.changes[0].ratio);
  EXPECT_EQ(comparison.exit_status(), Exit::inconclusive);
  EXPECT_EQ(compare_rows(native, emulated(native), {Metric::instructions, {}}).exit_status(),
            Exit::ok);
}

TEST(Compare, APlainFileMeetsOurReportByName) {
  const Report plain = parse_report(to_medians(report_with({timed("asm", around(5))})), "m");
  Report ours = report_with({timed("asm", around(6)), timed("asm", {4096}, "memory/parked")});
  ours.results[1].unit = "bytes";  // which a plain file cannot hold
  EXPECT_THAT(verdicts_of(compare(plain, ours, {})), ElementsAre(Verdict::regression));
}

TEST(Compare, AnotherUnitIsRefused) {
  Result in_bytes = timed("asm", {1});
  in_bytes.unit = "bytes";
  EXPECT_EQ(verdict_of(timed("asm", {1}), in_bytes), Verdict::refused);
}

TEST(Rank, OrdersSubstratesAndCallsCloseOnesTied) {
  const Comparison ranking =
      rank(report_with(
               {timed("slow", around(10)), timed("close", around(5.1)), timed("fast", around(5))}),
           {});
  EXPECT_THAT(verdicts_of(ranking), ElementsAre(Verdict::best, Verdict::tied, Verdict::worse));
  EXPECT_EQ(ranking.changes[2].key.substrate, "slow");
  EXPECT_NEAR(ranking.changes[2].ratio->value, 2, 1e-9);
  EXPECT_EQ(ranking.exit_status(), Exit::ok);
}

TEST(Rank, AnEmulatedTargetIsRankedOnlyByInstructions) {
  Report report = report_with({timed("a", {1}), timed("b", {2})});
  for (Result& result : report.results) result.emulated = true;
  EXPECT_EQ(rank(report, {}).exit_status(), Exit::inconclusive);
  EXPECT_THAT(rank(report, {}).warnings, ElementsAre(HasSubstr("not ranked")));
  report.results[0].instructions = 30;
  report.results[1].instructions = 20;
  const Comparison ranking = rank(report, {});
  EXPECT_THAT(verdicts_of(ranking), ElementsAre(Verdict::best, Verdict::worse));
  EXPECT_EQ(ranking.changes[0].key.substrate, "b");
}

TEST(Rank, WorseNeedsEvidenceWhetherOrNotTheRoundsPairUp) {
  const auto verdict = [](const std::vector<double>& samples) {
    return rank(report_with({timed("a", {5, 5, 5}), timed("b", samples)}), {})
        .changes.at(1)
        .verdict;
  };
  EXPECT_EQ(verdict({4, 6, 7}), Verdict::tied);
  EXPECT_EQ(verdict(around(6)), Verdict::worse);
}

}  // namespace
}  // namespace xtc::report
