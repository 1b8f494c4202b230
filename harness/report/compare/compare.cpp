#include <algorithm>
#include <set>

#include "harness/report/compare/caveats.hpp"
#include "harness/report/compare/comparison.hpp"
#include "harness/report/compare/gate.hpp"
#include "harness/report/formats/overview.hpp"
#include "harness/utility/text.hpp"

namespace xtc::report {
namespace {

template <class Row>
struct Match {
  const Row* before = nullptr;
  const Row* after = nullptr;

  bool both() const { return before != nullptr && after != nullptr; }
  const Row& latest() const { return after != nullptr ? *after : *before; }
};

// The rows that `wanted` accepts, by key: the new report's in its order, then those it lacks.
template <class Row, class Predicate>
std::vector<Match<Row>> match(const std::vector<Row>& before, const std::vector<Row>& after,
                              Predicate wanted) {
  std::vector<Match<Row>> matches;
  std::map<Key, std::size_t> index_of;
  const auto place = [&](const std::vector<Row>& rows, const Row* Match<Row>::* side) {
    for (const Row& row : rows) {
      if (!wanted(row)) continue;
      const auto [entry, added] = index_of.try_emplace(row.key, matches.size());
      if (added) matches.emplace_back();
      matches[entry->second].*side = &row;
    }
  };
  place(after, &Match<Row>::after);
  place(before, &Match<Row>::before);
  return matches;
}

Verdict verdict_on(std::optional<Status> before, std::optional<Status> after) {
  if (!after) return Verdict::missing;
  if (after == Status::error) return Verdict::refused;
  if (after == Status::fail) return before == after ? Verdict::still_failing : Verdict::regression;
  if (!before) return Verdict::added;
  if (before == after) return Verdict::unchanged;
  return before == Status::fail && after == Status::pass ? Verdict::improvement : Verdict::changed;
}

void compare_checks(const Report& before, const Report& after, std::vector<Change>& changes) {
  const std::vector<Check> old_rows = outcomes_of(before);
  const std::vector<Check> new_rows = outcomes_of(after);
  for (const auto& pair : match(old_rows, new_rows, [](const Check&) { return true; })) {
    Change& change = changes.emplace_back();
    change.key = pair.latest().key;
    change.metric = Metric::check;
    if (pair.before != nullptr) change.status_before = pair.before->status;
    if (pair.after != nullptr) {
      change.status_after = pair.after->status;
      change.note = pair.after->message;
      change.rerun = pair.after->rerun;
    }
    change.verdict = verdict_on(change.status_before, change.status_after);
    // With the same status, a second lost register would hide behind the first.
    if (change.verdict == Verdict::still_failing) {
      const std::set<std::string> known(pair.before->lost.begin(), pair.before->lost.end());
      const auto is_known = [&](const std::string& name) { return known.contains(name); };
      if (!std::ranges::all_of(pair.after->lost, is_known)) change.verdict = Verdict::regression;
    }
  }
}

std::optional<double> figure_of(const Result* result, Metric metric) {
  if (result == nullptr) return std::nullopt;
  if (metric == Metric::instructions) return result->instructions;
  return result->samples.empty() ? std::nullopt : std::optional(median(result->samples));
}

std::optional<std::string> why_not_comparable(const Result& before, const Result& after) {
  if (before.unit != after.unit) return "the unit was " + before.unit + " and is " + after.unit;
  if (before.emulated != after.emulated) return "emulated time cannot be compared with native time";
  return std::nullopt;
}

void compare_costs(const Report& before, const Report& after, Metric metric, double threshold,
                   std::vector<Change>& changes) {
  const auto matches = match(before.results, after.results, [&](const Result& result) {
    return figure_of(&result, metric).has_value();
  });
  const auto rows = static_cast<std::size_t>(std::ranges::count_if(matches, &Match<Result>::both));
  for (const auto& pair : matches) {
    Change& change = changes.emplace_back();
    change.key = pair.latest().key;
    change.metric = metric;
    change.emulated = metric == Metric::time && pair.latest().emulated;
    change.unit = metric == Metric::time ? pair.latest().unit : "instructions";
    change.before = figure_of(pair.before, metric);
    change.after = figure_of(pair.after, metric);
    if (!pair.both()) {
      change.verdict = pair.after != nullptr ? Verdict::added : Verdict::missing;
    } else if (metric == Metric::instructions) {
      judge_exact(change, threshold);
    } else if (const auto reason = why_not_comparable(*pair.before, *pair.after)) {
      change.verdict = Verdict::refused;
      change.note = *reason;
      change.before = change.after = std::nullopt;
    } else {
      judge_samples(change, *pair.before, *pair.after, threshold, rows);
    }
  }
}

// A plain Google Benchmark file knows one of our results only by its long name.
void reduce_to_plain(Report& report) {
  std::erase_if(report.results, [](const Result& result) { return result.unit != "ns"; });
  for (Result& result : report.results) result.key = {benchmark_name(result), "", "", ""};
}

bool was_compared(const Change& change) {
  const auto ran = [](std::optional<Status> status) {
    return status && status != Status::skip && status != Status::error;
  };
  return (change.before && change.after) || (ran(change.status_before) && ran(change.status_after));
}

std::optional<std::string> why_inconclusive(const Comparison& comparison,
                                            const CompareOptions& options) {
  if (const std::size_t refused = comparison.count(Verdict::refused); refused > 0) {
    return counted(refused, "row") + " could not be compared";
  }
  for (const Change& change : comparison.changes) {
    if (was_compared(change) && options.wants(change.metric)) return std::nullopt;
  }
  if (!options.metric) return "the reports have nothing comparable";
  return options.metric == Metric::time
             ? "the reports have no time in common"
             : "the reports have no instruction count in common (bench --instructions takes them)";
}

}  // namespace

Comparison compare(Report before, Report after, const CompareOptions& options) {
  if (before.plain != after.plain) reduce_to_plain(before.plain ? after : before);
  Comparison comparison;
  compare_checks(before, after, comparison.changes);
  for (const Metric metric : {Metric::time, Metric::instructions}) {
    if (!options.wants(metric)) continue;
    compare_costs(before, after, metric, options.threshold_for(metric), comparison.changes);
  }
  comparison.warnings = caveats_of(before, after, comparison.changes);
  comparison.inconclusive = why_inconclusive(comparison, options);
  return comparison;
}

}  // namespace xtc::report
