#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/report/model/report.hpp"

namespace xtc::report {

// `time` stands for whatever a result's samples measure, which for a few workloads is bytes.
enum class Metric { check, time, instructions };
std::string_view name_of(Metric metric);

// In order of how urgently a reader should look.
enum class Verdict {
  regression,
  refused,  // the two cannot be compared, or the new check could not be run
  unsure,   // past the threshold, but within the noise
  still_failing,
  changed,  // a check's status, neither to nor from `fail`
  improvement,
  missing,
  added,
  unchanged,
  // Only in a ranking.
  best,
  tied,
  worse,
};
std::string_view name_of(Verdict verdict);

// One row of the old report beside the same row of the new. In a ranking, "before" is the best row.
struct Change {
  Key key;
  Metric metric = Metric::time;
  Verdict verdict = Verdict::unchanged;
  bool emulated = false;
  std::string unit;
  std::optional<double> before, after;
  std::optional<Status> status_before, status_after;
  std::optional<Estimate> ratio;  // after over before
  bool has_interval = false;
  std::string note;
  std::string rerun;
};

struct Comparison {
  bool is_ranking = false;
  std::vector<Change> changes;
  std::vector<std::string> warnings;
  // Why the outcome is unknown, if it is.
  std::optional<std::string> inconclusive;

  std::size_t count(Verdict verdict) const;
  Exit exit_status() const;
};

struct CompareOptions {
  std::optional<Metric> metric;  // both, unless one is named; checks are always compared
  // As a fraction. It applies to instructions only when that metric is named.
  std::optional<double> threshold;

  bool wants(Metric wanted) const { return !metric || metric == wanted; }
  double threshold_for(Metric judged) const;
};

Comparison compare(Report before, Report after, const CompareOptions& options);

// The substrates of one report against the best of them, for each workload and target.
Comparison rank(const Report& report, const CompareOptions& options);

}  // namespace xtc::report
