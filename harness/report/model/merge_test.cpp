#include "harness/report/model/merge.hpp"

#include "harness/report/testing/support.hpp"

namespace xtc::report {
namespace {

Report merged(const Report& a, const Report& b) { return merge({{"a.json", a}, {"b.json", b}}); }

std::string refusal(const Report& a, const Report& b) {
  return refusal_of([&] { merged(a, b); });
}

TEST(Merge, KeepsEveryRowOnce) {
  Report a = report_with({timed("asm", {1})}, {checked("one", Status::pass)});
  Report b = report_with({timed("lean", {2})},
                         {checked("one", Status::pass), checked("two", Status::fail)});
  b.checks[0].rerun = "another way";
  a.context.date = "first";
  a.warnings = {"load"};
  b.warnings = {"load", "scaling"};
  b.unmeasured = {{{"w", "x86_64", "asm", ""}, Status::skip, "why", ""}};
  const Report both = merged(a, b);
  EXPECT_THAT(both.results, ElementsAre(a.results[0], b.results[0]));
  EXPECT_THAT(both.checks, ElementsAre(a.checks[0], b.checks[1]));
  EXPECT_EQ(both.unmeasured, b.unmeasured);
  EXPECT_EQ(both.context, a.context);
  EXPECT_EQ(both.warnings, b.warnings);
  EXPECT_EQ(merged(both, both), both);
}

TEST(Merge, OneShardMayTimeWhatAnotherCounts) {
  const Report times = report_with({timed("asm", {1, 2})});
  Report counts = report_with({counted_at("asm", 21)});
  counts.targets["x86_64"].cpu = "Another CPU";
  Report expected = times;
  expected.results[0].instructions = 21;
  EXPECT_EQ(merged(times, counts), expected);
  EXPECT_EQ(merged(counts, times), expected);
}

TEST(Merge, AConflictNamesBothFilesAndTheRow) {
  EXPECT_EQ(refusal(report_with({}, {checked("one", Status::pass)}),
                    report_with({}, {checked("one", Status::fail)})),
            "a.json and b.json conflict: one x86_64 asm: pass in one, fail in the other");
  EXPECT_THAT(refusal(report_with({timed("asm", {1})}), report_with({timed("asm", {2})})),
              HasSubstr("switch/ping-pong x86_64 asm: both measured it"));
  EXPECT_THAT(refusal(report_with({counted_at("asm", 1)}), report_with({counted_at("asm", 2)})),
              HasSubstr("instruction counts differ"));
}

TEST(Merge, RowsThatDifferInAnyFindingConflict) {
  Report a = report_with({}, {checked("c", Status::fail)});
  a.unmeasured = {unmeasured(Status::skip)};
  std::vector<Report> others(4, a);
  others[0].checks[0].message = "other";
  others[1].checks[0].lost = {"d8"};
  others[2].unmeasured[0].status = Status::fail;
  others[3].unmeasured[0].reason = "other";
  for (const Report& b : others) EXPECT_THAT(refusal(a, b), HasSubstr("conflict"));
}

TEST(Merge, ATargetHasOneCompilerAndItsTimesOneMachine) {
  const Report a = report_with({timed("asm", {1})});
  for (const auto field : {&Target::compiler, &Target::flags, &Target::runner, &Target::cpu}) {
    Report b = report_with({timed("lean", {1})});
    b.targets["x86_64"].*field = "other";
    EXPECT_THAT(refusal(a, b), AllOf(HasSubstr("target x86_64"), HasSubstr("\"other\"")));
  }
}

TEST(Merge, APlainFileIsRefusedRatherThanStripped) {
  Report plain;
  plain.plain = true;
  EXPECT_THAT(refusal({}, plain), StartsWith("b.json: has no \"xtc\" key"));
}

}  // namespace
}  // namespace xtc::report
