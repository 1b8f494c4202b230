#pragma once

#include <cstddef>
#include <optional>
#include <span>

// Timings have a hard floor and a long tail. One interrupted sample would move a plain mean and its
// interval, so everything here ranks or trims the samples first.
namespace xtc::report {

// A value and its confidence interval.
struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;

  bool operator==(const Estimate&) const = default;
};

// All that is known of samples that were not kept.
struct Spread {
  std::size_t count = 0;
  double deviation = 0;  // standard, as a fraction of their centre

  bool operator==(const Spread&) const = default;
};

// These take at least one sample. `fraction` is from 0 to 1.
double quantile(std::span<const double> samples, double fraction);
double median(std::span<const double> samples);

// The median and its 95% interval. Fewer than six samples cannot give 95%, and get their range.
Estimate estimate_median(std::span<const double> samples);

// The median of `samples[i] / baseline[i]` and its 95% interval. Nothing if the two differ in
// length, are empty, or hold a value that is not positive.
std::optional<Estimate> paired_ratio(std::span<const double> samples,
                                     std::span<const double> baseline);

// Where one run's costs lie, on a logarithmic scale so that a difference is a ratio.
struct Level {
  double log_mean = 0;
  double squares = 0;  // the sum of squared deviations
  std::size_t count = 0;
};

// Noise only ever adds time, so this sets aside the slowest samples: a fifth of a few, half of
// many. Of many it also drops the fastest tenth, which are luck. Samples must be positive.
Level level_of(std::span<const double> samples);
Level level_of(double centre, const Spread& spread);

// `after` over `before`, from unrelated runs. The true ratio lies below the interval with
// probability `tail`, and likewise above. Two single samples give an interval of no width.
Estimate ratio_of(const Level& before, const Level& after, double tail);

// How many samples lie more than three interquartile ranges, and more than 10%, from the median.
std::size_t count_outliers(std::span<const double> samples);

}  // namespace xtc::report
