#include "harness/report/model/pairing.hpp"

#include "harness/report/testing/support.hpp"

namespace xtc::report {
namespace {

TEST(Pairing, APeerStandsAgainstEachPoller) {
  Report report = report_with({timed("asm", {2, 4}), timed("asm", {3, 6}), timed("libuv", {4, 8}),
                               timed("asm", {1, 1}, "yield/2")});
  report.results[0].key.poller = "io_uring";
  report.results[1].key.poller = "epoll";
  Report reversed = report;

  pair_against(report, "libuv");
  EXPECT_EQ(report.results[0].against, (PairedRatio{"libuv", "", {0.5, 0.5, 0.5}}));
  EXPECT_EQ(report.results[1].against, (PairedRatio{"libuv", "", {0.75, 0.75, 0.75}}));
  EXPECT_FALSE(report.results[2].against);
  EXPECT_FALSE(report.results[3].against);

  pair_against(reversed, "asm");
  EXPECT_EQ(reversed.results[2].against, (PairedRatio{"asm", "io_uring", {2, 2, 2}}));
}

TEST(Pairing, TheSamePollerComesFirst) {
  Report report = report_with({timed("asm", {1}), timed("asm", {2}), timed("lean", {4})});
  report.results[0].key.poller = "io_uring";
  report.results[1].key.poller = report.results[2].key.poller = "epoll";
  pair_against(report, "asm");
  EXPECT_EQ(report.results[2].against, (PairedRatio{"asm", "epoll", {2, 2, 2}}));
}

TEST(Pairing, EmulatedTimeNeverStandsAgainstNative) {
  Report report = report_with({timed("asm", {1}), emulated(timed("lean", {4}))});
  pair_against(report, "asm");
  EXPECT_FALSE(report.results[1].against);
}

}  // namespace
}  // namespace xtc::report
