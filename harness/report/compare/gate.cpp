#include "harness/report/compare/gate.hpp"

#include <algorithm>

namespace xtc::report {
namespace {

bool all_positive(const std::vector<double>& values) {
  return !values.empty() && std::ranges::min(values) > 0;
}

Level raw_level(const Result& result) {
  return result.spread ? level_of(result.samples.front(), *result.spread)
                       : level_of(result.samples);
}

// In steps of the reference loop, which is to say in clock cycles.
Level level_in_cycles(const Result& result) {
  std::vector<double> cycles = result.samples;
  for (std::size_t i = 0; i < cycles.size(); ++i) cycles[i] /= result.reference_samples[i];
  return level_of(cycles);
}

// A clock that drifts between two runs moves all of a row's samples alike, so no interval can see
// it. The ratio is therefore taken in cycles. But a cost that waits on memory does not follow the
// clock, so the interval covers both readings.
Estimate ratio_between(const Result& before, const Result& after, double tail) {
  const Estimate raw = ratio_of(raw_level(before), raw_level(after), tail);
  if (!all_positive(before.reference_samples) || !all_positive(after.reference_samples)) return raw;
  const Estimate cycles = ratio_of(level_in_cycles(before), level_in_cycles(after), tail);
  return {cycles.value, std::min(raw.low, cycles.low), std::max(raw.high, cycles.high)};
}

// A neighbour on the core slows a sample two or three times. Samples much further apart than that
// come from different regimes, such as two threads on one core or on two, and which regime fills
// the fast half is luck. Only a change that clears the middle half of the other run then counts.
Estimate widened_if_erratic(Estimate ratio, const Result& before, const Result& after) {
  const auto erratic = [](const Result& result) {
    return quantile(result.samples, 0.75) > 3 * quantile(result.samples, 0.1);
  };
  if (!erratic(before) && !erratic(after)) return ratio;
  ratio.low = std::min(ratio.low, quantile(after.samples, 0.25) / quantile(before.samples, 0.75));
  ratio.high = std::max(ratio.high, quantile(after.samples, 0.75) / quantile(before.samples, 0.25));
  return ratio;
}

Verdict verdict_on(const Estimate& ratio, double threshold) {
  // Keeps rounding from pushing a ratio that is exactly at the threshold past it.
  const double limit = 1 + threshold + 1e-12;
  if (ratio.value > limit) return ratio.low > 1 ? Verdict::regression : Verdict::unsure;
  if (ratio.value < 1 / limit) return ratio.high < 1 ? Verdict::improvement : Verdict::unsure;
  return Verdict::unchanged;
}

}  // namespace

void judge_samples(Change& change, const Result& before, const Result& after, double threshold,
                   std::size_t rows) {
  if (!all_positive(before.samples) || !all_positive(after.samples)) {
    return judge_exact(change, threshold);
  }
  const double tail = false_alarm_budget / static_cast<double>(rows);
  change.ratio = widened_if_erratic(ratio_between(before, after, tail), before, after);
  change.has_interval =
      before.samples.size() + after.samples.size() > 2 || before.spread || after.spread;
  change.verdict = verdict_on(*change.ratio, threshold);
}

void judge_exact(Change& change, double threshold) {
  if (*change.before == 0) {
    change.verdict = *change.after == 0 ? Verdict::unchanged : Verdict::regression;
    return;
  }
  const double ratio = *change.after / *change.before;
  change.ratio = {ratio, ratio, ratio};
  change.verdict = verdict_on(*change.ratio, threshold);
}

}  // namespace xtc::report
