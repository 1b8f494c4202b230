#include "harness/report/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include <boost/math/distributions/binomial.hpp>

namespace xtc::report {
namespace {

std::vector<double> sorted(std::span<const double> samples) {
  std::vector<double> values(samples.begin(), samples.end());
  std::ranges::sort(values);
  return values;
}

double quantile_of_sorted(const std::vector<double>& values, double fraction) {
  const double place = fraction * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  const std::size_t above = std::min(below + 1, values.size() - 1);
  return std::lerp(values[below], values[above], place - static_cast<double>(below));
}

// How many of `count` sorted samples can be dropped from each end while the rest still enclose the
// true median 95 times in 100. Each sample falls below that median like a tossed coin.
std::size_t ranks_outside_interval(std::size_t count) {
  const boost::math::binomial below_median(static_cast<double>(count), 0.5);
  std::size_t dropped = count / 2;
  while (dropped > 0 && cdf(below_median, dropped) > 0.025) --dropped;
  return dropped;
}

}  // namespace

double quantile(std::span<const double> samples, double fraction) {
  return quantile_of_sorted(sorted(samples), fraction);
}

double median(std::span<const double> samples) { return quantile(samples, 0.5); }

Estimate estimate_median(std::span<const double> samples) {
  const std::vector<double> values = sorted(samples);
  const std::size_t dropped = ranks_outside_interval(values.size());
  return {quantile_of_sorted(values, 0.5), values[dropped], values[values.size() - 1 - dropped]};
}

std::optional<Estimate> paired_ratio(std::span<const double> samples,
                                     std::span<const double> baseline) {
  if (samples.empty() || samples.size() != baseline.size()) return std::nullopt;
  std::vector<double> ratios;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    if (samples[i] <= 0 || baseline[i] <= 0) return std::nullopt;
    ratios.push_back(samples[i] / baseline[i]);
  }
  return estimate_median(ratios);
}

std::size_t count_outliers(std::span<const double> samples) {
  if (samples.empty()) return 0;
  const std::vector<double> values = sorted(samples);
  const double middle = quantile_of_sorted(values, 0.5);
  const double spread = quantile_of_sorted(values, 0.75) - quantile_of_sorted(values, 0.25);
  const double fence = std::max(3 * spread, 0.1 * middle);
  return static_cast<std::size_t>(std::ranges::count_if(
      values, [&](double value) { return std::abs(value - middle) > fence; }));
}

}  // namespace xtc::report
