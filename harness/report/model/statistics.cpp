#include "harness/report/model/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/students_t.hpp>

namespace xtc::report {
namespace {

// By default Boost works in long double, which is several times slower.
using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
using Binomial = boost::math::binomial_distribution<double, InDoubles>;
using StudentsT = boost::math::students_t_distribution<double, InDoubles>;

std::vector<double> sorted(std::span<const double> samples) {
  std::vector<double> values(samples.begin(), samples.end());
  std::ranges::sort(values);
  return values;
}

double mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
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
  const Binomial below_median(static_cast<double>(count), 0.5);
  // The normal approximation, plus one, is never too few.
  const double half = static_cast<double>(count) / 2;
  auto dropped = static_cast<std::size_t>(std::max(0.0, half - 0.98 * std::sqrt(2 * half) + 1));
  dropped = std::min(dropped, (count - 1) / 2);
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

// Yuen's method: the mean of the samples kept, and the spread of them all after pulling each of the
// others in to the nearest one kept.
Level level_of(std::span<const double> samples) {
  constexpr std::size_t enough = 8;
  std::vector<double> logs = sorted(samples);
  for (double& value : logs) value = std::log(value);
  const std::size_t all = logs.size();
  const std::size_t slow = std::max(all / 5, std::min(all / 2, all - std::min(all, enough)));
  const std::size_t fast = std::min(all / 10, all - slow - std::min(all - slow, enough));
  const auto kept = std::span(logs).subspan(fast, all - slow - fast);

  Level level{mean(kept), 0, kept.size()};
  for (double& value : logs) value = std::clamp(value, kept.front(), kept.back());
  const double centre = mean(logs);
  for (const double value : logs) level.squares += (value - centre) * (value - centre);
  return level;
}

Level level_of(double centre, const Spread& spread) {
  return {std::log(centre),
          spread.deviation * spread.deviation * static_cast<double>(spread.count - 1),
          spread.count};
}

Estimate ratio_of(const Level& before, const Level& after, double tail) {
  const double difference = after.log_mean - before.log_mean;
  double margin = 0;
  if (const auto freedom = static_cast<double>(before.count + after.count - 2); freedom > 0) {
    // The spreads are pooled: if nothing changed, both runs drew from one distribution.
    const double variance =
        (before.squares + after.squares) / freedom *
        (1 / static_cast<double>(before.count) + 1 / static_cast<double>(after.count));
    margin = std::sqrt(variance) * boost::math::quantile(complement(StudentsT(freedom), tail));
  }
  // An interval may be as good as unbounded, but JSON has no infinity.
  const auto bounded = [](double logarithm) {
    return std::exp(std::clamp(logarithm, -50.0, 50.0));
  };
  return {bounded(difference), bounded(difference - margin), bounded(difference + margin)};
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
