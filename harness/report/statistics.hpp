#pragma once

#include <cstddef>
#include <optional>
#include <span>

// Everything here is built on ranks. Timings have a hard floor and a long tail, so one interrupted
// sample would move a mean and its interval, but moves these by one place at most.
namespace xtc::report {

// A value and its confidence interval.
struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;

  bool operator==(const Estimate&) const = default;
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

// How many samples lie more than three interquartile ranges, and more than 10%, from the median.
std::size_t count_outliers(std::span<const double> samples);

}  // namespace xtc::report
