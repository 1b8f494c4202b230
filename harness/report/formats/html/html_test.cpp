#include "harness/report/formats/formats.hpp"
#include "harness/report/formats/html/parts.hpp"
#include "harness/report/testing/support.hpp"

namespace xtc::report {
namespace {

TEST(Html, TextIsSafeInElementsAndAttributes) {
  EXPECT_EQ(html_escaped("<a b=\"'\">&"), "&lt;a b=&quot;&#39;&quot;&gt;&amp;");
}

TEST(Html, BarsAreToScaleAndAFarSlowerOneRunsOff) {
  const std::string html =
      to_html(report_with({timed("a", {5}), timed("b", {10}), timed("c", {1000})}));
  EXPECT_THAT(html, AllOf(HasSubstr(R"("bar" style="width:41.67%")"),
                          HasSubstr(R"("bar" style="width:83.33%")"),
                          HasSubstr(R"("bar cut" style="width:100.00%")")));
}

TEST(Html, ACellHasTheColourOfItsWorstCheckButForAWaiver) {
  const auto beside_a_pass = [](Status status) {
    return to_html(report_with({}, {checked("a", Status::pass), checked("b", status)}));
  };
  EXPECT_THAT(beside_a_pass(Status::fail), HasSubstr("\"cell bad\""));
  EXPECT_THAT(beside_a_pass(Status::warn), HasSubstr("\"cell caution\""));
  EXPECT_THAT(beside_a_pass(Status::waived), HasSubstr("\"cell good\""));
}

TEST(Html, TheMatrixMarksAnEmulatedTarget) {
  Report report = report_with({}, {checked("a", Status::pass)});
  report.targets["x86_64"].emulated = true;
  EXPECT_THAT(to_html(report), HasSubstr("x86_64 <small>emulated</small>"));
}

TEST(Html, OneChartHoldsAWorkloadAtEverySize) {
  const std::string html =
      to_html(report_with({timed("asm", {5}, "yield/2"), timed("asm", {7}, "scale/yield-10000"),
                           timed("asm", {9}, "ring/9")}));
  EXPECT_THAT(html, AllOf(HasSubstr("yield/N on x86_64"), HasSubstr("asm at 2: 5.00"),
                          HasSubstr("asm at 10,000: 7.00"), Not(HasSubstr("ring/N"))));
}

TEST(Html, AnEmulatedCostOrOneOfZeroIsNotPlotted) {
  for (const Result& second : {emulated(timed("asm", {7}, "w/9")), timed("asm", {0}, "w/9")}) {
    EXPECT_THAT(to_html(report_with({timed("asm", {5}, "w/2"), second})), Not(HasSubstr("w/N")));
  }
}

}  // namespace
}  // namespace xtc::report
