#include "harness/report/storage/report_file.hpp"

#include "harness/report/testing/support.hpp"
#include "harness/utility/json_input.hpp"
#include "harness/utility/text.hpp"

namespace xtc::report {
namespace {

std::string edited(const std::string& from, const std::string& to) {
  const std::string text =
      to_json(report_with({timed("asm", {4, 5, 9})}, {checked("a", Status::pass)}));
  EXPECT_THAT(text, HasSubstr(from));
  return replace_all(text, from, to);
}

std::string refusal(const std::string& text) {
  return refusal_of([&] { parse_report(text, "r.json"); });
}

TEST(ReportFile, WhatIsWrittenIsReadBack) {
  const Report report = load_report(testdata("schema-1.json"));
  EXPECT_EQ(parse_report(to_json(report), "again"), report);
}

TEST(ReportFile, AReportMadeByAScriptMayLeaveMuchOut) {
  const Report report = load_report(testdata("least.json"));
  EXPECT_THAT(report.checks.at(0).lost, ElementsAre("d9"));
  EXPECT_THAT(report.results.at(1).samples, ElementsAre(7));
}

TEST(ReportFile, AMessageOfAnyBytesStillGivesValidJson) {
  const Report report = report_with({}, {checked("a", Status::fail, "\xff \"NaN\" \\ NaN,")});
  EXPECT_EQ(parse_report(to_json(report), "r").checks[0].message, "\ufffd \"NaN\" \\ NaN,");
}

TEST(ReportFile, TheBenchmarksAreEachSampleThenTheMedian) {
  Report report = report_with({timed("asm", {4, 9, 5}), timed("big", {4096}), counted_at("x", 7)});
  report.results[0].emulated = true;
  report.results[0].cpu_samples = {1, 2, 3};
  report.results[1].unit = "bytes";
  const JsonDocument file(to_json(report), "r", Comments::refused);
  const auto& rows = file.root().at("benchmarks").items();
  ASSERT_EQ(rows.size(), 4U);
  EXPECT_EQ(rows[1]->at("name").string(), "switch/ping-pong/x86_64/asm/emulated");
  EXPECT_EQ(rows[1]->at("real_time").number(), 9);
  EXPECT_EQ(rows[3]->at("name").string(), "switch/ping-pong/x86_64/asm/emulated_median");
  EXPECT_EQ(rows[3]->at("real_time").number(), 5);
  EXPECT_EQ(rows[3]->at("cpu_time").number(), 2);
}

TEST(ReportFile, AForeignOrNewerFileIsRefused) {
  EXPECT_THAT(refusal("[1]"), StartsWith("r.json: not a report"));
  EXPECT_THAT(refusal(R"({"name": "x"})"), StartsWith("r.json: not a report"));
  EXPECT_THAT(refusal(R"({"xtc": {"schema": 2}})"),
              StartsWith("r.json: xtc.schema: schema 2 is newer"));
}

TEST(ReportFile, AWrongFieldIsRefusedWithItsPlace) {
  EXPECT_THAT(refusal(edited("\"pass\"", "\"fine\"")), HasSubstr("xtc.checks[0].status: expected"));
  for (const char* sample : {"\"5\"", "-5", "NaN", "1e300"}) {
    EXPECT_THAT(refusal(edited("[4.0,5.0,", std::string("[4.0,") + sample + ',')),
                HasSubstr("xtc.results[0].samples[1]: expected"));
  }
  EXPECT_THAT(refusal(edited("\"samples\"", R"("reference_samples":[1],"samples")")),
              HasSubstr("reference_samples: expected one for each sample"));
  EXPECT_THAT(refusal(edited("\"checks\"", "\"chex\"")), HasSubstr("xtc: \"checks\" is missing"));
  EXPECT_THAT(refusal(to_json(report_with({timed("asm", {1}), timed("asm", {2})}))),
              HasSubstr("xtc.results[1]: a second row for switch/ping-pong x86_64 asm"));
}

TEST(ReportFile, AKeyFromALaterReleaseIsPassedOver) {
  EXPECT_EQ(refusal(edited("\"samples\"", R"("cycles":[1],"samples")")), "(accepted)");
}

TEST(ReportFile, EveryCutIsRefused) {
  const std::string text = edited("asm", "asm");
  for (std::size_t size = 0; size + 1 < text.size(); ++size) {
    ASSERT_THAT(refusal(text.substr(0, size)), StartsWith("r.json: ")) << size;
  }
}

TEST(ReportFile, ARowThatSaysTooLittleIsRefused) {
  EXPECT_THAT(refusal(edited("\"asm\"", "\"\"")), HasSubstr("substrate: expected a name"));
  EXPECT_THAT(refusal(edited("\"samples\"", R"("against":{"ci95":[1]},"samples")")),
              HasSubstr("against.ci95: expected two numbers"));
  EXPECT_THAT(refusal(to_json(report_with({timed("asm", {})}))),
              HasSubstr("results[0]: has neither samples nor instructions"));
}

TEST(ReportFile, EachRowAndTargetTakesOneLine) {
  EXPECT_THAT(edited("asm", "asm"), AllOf(ContainsRegex("\n +\\{\"check\":[^\n]*\\}\n"),
                                          ContainsRegex("\n +\"x86_64\": \\{[^\n]*\\}\n")));
}

TEST(ReportFile, TheContextIsReadBack) {
  Report report;
  report.context = {"date", "version", 2, 3000, true, {{"Data", 1, 32768, 2}}, {0.5}};
  EXPECT_EQ(parse_report(to_json(report), "r").context, report.context);
}

}  // namespace
}  // namespace xtc::report
