#pragma once

#include <cstddef>

#include "harness/report/compare/comparison.hpp"

// Decides whether one cost has changed.
namespace xtc::report {

// The chance that noise alone puts any row's interval wholly above 1. Each row gets an equal part.
inline constexpr double false_alarm_budget = 0.005;

// These set `ratio`, `has_interval` and `verdict` on a change that has `before` and `after`.
// `rows` is how many times the comparison judges in all.
void judge_samples(Change& change, const Result& before, const Result& after, double threshold,
                   std::size_t rows);
void judge_exact(Change& change, double threshold);

}  // namespace xtc::report
