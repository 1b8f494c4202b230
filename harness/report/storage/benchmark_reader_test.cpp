#include "harness/report/storage/report_file.hpp"
#include "harness/report/testing/support.hpp"

namespace xtc::report {
namespace {

using testing::DoubleEq;

Report with_rows(const std::string& rows) {
  return parse_report(R"({"benchmarks": [)" + rows + "]}", "r.json");
}

std::string refusal(const std::string& rows) {
  return refusal_of([&] { with_rows(rows); });
}

// Google Benchmark 1.7.1 wrote this file, NaN and all.
TEST(PlainBenchmarks, RepetitionsAggregatesUnitsAndErrorsAreRead) {
  const Report report = load_report(testdata("google-benchmark.json"));
  EXPECT_TRUE(report.plain);
  std::map<std::string, Result> results;
  for (const Result& result : report.results) results[result.key.name] = result;
  ASSERT_EQ(results.size(), 5U);
  EXPECT_THAT(results["repeated/iterations:1/repeats:3/manual_time"].samples,
              ElementsAre(DoubleEq(1e6), DoubleEq(2e6), DoubleEq(3e6)));
  EXPECT_THAT(results["once/iterations:1/manual_time"].samples, ElementsAre(DoubleEq(2.5e8)));
  const Result& summarised = results["summarised/iterations:1/repeats:3/manual_time"];
  EXPECT_THAT(summarised.samples, ElementsAre(DoubleEq(5e6)));
  EXPECT_EQ(summarised.spread->count, 3U);
  EXPECT_NEAR(summarised.spread->deviation, 0.2, 1e-9);
  ASSERT_EQ(report.unmeasured.size(), 1U);
  EXPECT_EQ(report.unmeasured[0].status, Status::fail);
  EXPECT_EQ(report.unmeasured[0].reason, "no device");
}

TEST(PlainBenchmarks, AnUnknownUnitOrKindOfRowIsRefused) {
  EXPECT_EQ(refusal(R"({"name": "a", "run_type": "total"})"),
            "r.json: benchmarks[0].run_type: expected iteration or aggregate");
  EXPECT_EQ(refusal(R"({"name": "a", "real_time": 1, "time_unit": "ps"})"),
            "r.json: benchmarks[0].time_unit: expected ns, us, ms or s");
}

// Since Google Benchmark 1.8.
TEST(PlainBenchmarks, ASkipIsNoResultAndHidesNoError) {
  const Report report = with_rows(R"({"name": "a", "skipped": true, "skip_message": "no disk"},
      {"name": "b", "error_occurred": true}, {"name": "b", "skipped": true})");
  EXPECT_THAT(report.results, IsEmpty());
  EXPECT_THAT(report.unmeasured,
              ElementsAre(Unmeasured{{"a", "", "", ""}, Status::skip, "no disk", ""},
                          Unmeasured{{"b", "", "", ""}, Status::fail, "", ""}));
}

TEST(PlainBenchmarks, OfAggregatesTheMedianIsTaken) {
  const auto aggregate = [](const std::string& name, const std::string& time) {
    return R"({"name": "a", "run_type": "aggregate", "time_unit": "ns", "aggregate_name": ")" +
           name + R"(", "real_time": )" + time + '}';
  };
  const std::string mean = aggregate("mean", "9");
  EXPECT_THAT(with_rows(mean).results.at(0).samples, ElementsAre(9));
  EXPECT_THAT(with_rows(mean + ',' + aggregate("median", "5")).results.at(0).samples,
              ElementsAre(5));
}

TEST(PlainBenchmarks, AComplexityFitIsNoTime) {
  EXPECT_THAT(with_rows(R"({"name": "a_BigO", "big_o": "N"}, {"name": "a_RMS", "rms": 1})").results,
              IsEmpty());
}

TEST(PlainBenchmarks, OurLabelOfEmulationIsKept) {
  const char* row = R"({"name": "a", "real_time": 1, "time_unit": "ns", "label": "emulated"})";
  EXPECT_TRUE(with_rows(row).results.at(0).emulated);
}

}  // namespace
}  // namespace xtc::report
