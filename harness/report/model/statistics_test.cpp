#include "harness/report/model/statistics.hpp"

#include <cmath>
#include <numeric>
#include <random>

#include "harness/report/testing/support.hpp"

namespace xtc::report {
namespace {

using Samples = std::vector<double>;

Samples one_to(int count) {
  Samples samples(count);
  std::iota(samples.rbegin(), samples.rend(), 1);
  return samples;
}

TEST(Statistics, TheMediansIntervalHasTheRanksOfTheSignTest) {
  EXPECT_EQ(estimate_median(one_to(1)), (Estimate{1, 1, 1}));
  EXPECT_EQ(estimate_median(one_to(2)), (Estimate{1.5, 1, 2}));
  EXPECT_EQ(estimate_median(one_to(6)), (Estimate{3.5, 1, 6}));
  EXPECT_EQ(estimate_median(one_to(9)), (Estimate{5, 2, 8}));
  EXPECT_EQ(estimate_median(one_to(20)), (Estimate{10.5, 6, 15}));
  EXPECT_EQ(estimate_median(one_to(100)), (Estimate{50.5, 40, 61}));
}

TEST(Statistics, TheIntervalCoversASkewedMedian) {
  std::mt19937 random(1);
  std::exponential_distribution<double> skewed;
  int covered = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    Samples samples(20);
    for (double& sample : samples) sample = skewed(random);
    const Estimate estimate = estimate_median(samples);
    covered += estimate.low <= std::log(2) && std::log(2) <= estimate.high;
  }
  EXPECT_NEAR(covered, 1917, 30);  // ranks 6 to 15 of 20 cover 95.9%
}

TEST(Statistics, PairingCancelsDrift) {
  EXPECT_EQ(paired_ratio(Samples{2, 20, 6, 200}, Samples{1, 10, 3, 100}), (Estimate{2, 2, 2}));
  EXPECT_FALSE(paired_ratio(Samples{1, 2}, Samples{1}));
  EXPECT_FALSE(paired_ratio(Samples{1}, Samples{0}));
  EXPECT_FALSE(paired_ratio(Samples{0}, Samples{1}));
  EXPECT_FALSE(paired_ratio({}, {}));
}

TEST(Statistics, AnUntrimmedRatioIsStudentsTest) {
  // The logarithms are 0 1 2 and 1 2 3, so each variance is 1. Tables give t(0.025, 4) = 2.776.
  const double e = std::exp(1);
  const Estimate ratio =
      ratio_of(level_of(Samples{1, e, e * e}), level_of(Samples{e, e * e, e * e * e}), 0.025);
  EXPECT_NEAR(std::log(ratio.value), 1, 1e-9);
  EXPECT_NEAR(std::log(ratio.high), 1 + 2.776 * std::sqrt(2.0 / 3), 1e-3);
  EXPECT_NEAR(std::log(ratio.low), 1 - 2.776 * std::sqrt(2.0 / 3), 1e-3);
}

TEST(Statistics, ALevelIgnoresItsSlowHalfAndOneLuckySample) {
  Samples samples(20, 5);
  std::fill_n(samples.begin(), 10, 50);
  samples.back() = 1;
  EXPECT_NEAR(level_of(samples).log_mean, std::log(5), 1e-12);
  EXPECT_NEAR(level_of(samples).squares, 0, 1e-12);
}

TEST(Statistics, ALevelOfFewSamplesIgnoresTheSlowestFifth) {
  EXPECT_NEAR(level_of(Samples{5, 5, 50, 5, 5}).log_mean, std::log(5), 1e-12);
}

TEST(Statistics, TheWidestIntervalIsStillFinite) {
  EXPECT_TRUE(std::isfinite(ratio_of(level_of(Samples{1, 9}), level_of(Samples{1}), 1e-6).high));
}

TEST(Statistics, AnOutlierIsFarByBothMeasures) {
  EXPECT_EQ(count_outliers(Samples{5, 5, 5, 5, 5, 5, 5.2}), 0U);
  EXPECT_EQ(count_outliers(Samples{5, 5, 5, 5, 5, 5, 9}), 1U);
  EXPECT_EQ(count_outliers(one_to(20)), 0U);
}

}  // namespace
}  // namespace xtc::report
