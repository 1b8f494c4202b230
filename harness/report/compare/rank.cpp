#include <algorithm>

#include "harness/report/compare/comparison.hpp"
#include "harness/report/compare/gate.hpp"
#include "harness/report/formats/overview.hpp"

namespace xtc::report {
namespace {

Change placing(const Result& result, Metric metric, double best, double own, const Matrix& matrix) {
  Change change;
  change.key = result.key;
  change.metric = metric;
  change.verdict = Verdict::best;
  change.unit = metric == Metric::time ? result.unit : "instructions";
  change.before = best;
  change.after = own;
  change.note = guarantees_of(matrix, result.key).text();
  return change;
}

void settle(Change& change, bool clearly_worse) {
  change.verdict = clearly_worse ? Verdict::worse : Verdict::tied;
}

void rank_times(const CostGroup& group, const Matrix& matrix, double threshold,
                std::vector<Change>& changes) {
  const auto& [best, best_cost] = group.rows.front();
  for (const auto& [result, cost] : group.rows) {
    Change& change =
        changes.emplace_back(placing(*result, Metric::time, best_cost.value, cost.value, matrix));
    if (result == best) continue;
    if (const auto paired = paired_ratio(result->samples, best->samples)) {
      change.ratio = paired;
      change.has_interval = result->samples.size() > 1;
      settle(change, paired->value > 1 + threshold && paired->low > 1);
    } else {
      judge_samples(change, *best, *result, threshold, 1);
      settle(change, change.verdict == Verdict::regression);
    }
  }
}

void rank_instructions(const Report& report, const Matrix& matrix, double threshold,
                       std::vector<Change>& changes) {
  std::map<std::pair<std::string, std::string>, std::vector<const Result*>> groups;
  for (const Result& result : report.results) {
    if (result.instructions) groups[{result.key.target, result.key.name}].push_back(&result);
  }
  for (auto& [subject, group] : groups) {
    if (group.size() < 2) continue;
    std::ranges::stable_sort(group, {}, &Result::instructions);
    for (const Result* result : group) {
      Change& change =
          changes.emplace_back(placing(*result, Metric::instructions, *group.front()->instructions,
                                       *result->instructions, matrix));
      if (result == group.front()) continue;
      judge_exact(change, threshold);
      settle(change, change.verdict == Verdict::regression);
    }
  }
}

}  // namespace

Comparison rank(const Report& report, const CompareOptions& options) {
  Comparison ranking;
  ranking.is_ranking = true;
  const Matrix matrix = matrix_of(report);
  if (options.wants(Metric::time)) {
    ranking.warnings = report.warnings;
    bool any_emulated = false;
    for (const CostGroup& group : cost_groups_of(report)) {
      any_emulated |= group.first().emulated;
      if (group.first().emulated || group.rows.size() < 2) continue;
      rank_times(group, matrix, options.threshold_for(Metric::time), ranking.changes);
    }
    if (any_emulated) {
      ranking.warnings.emplace_back(
          "emulated times are not ranked. Those targets can be, after bench --instructions.");
    }
  }
  if (options.wants(Metric::instructions)) {
    rank_instructions(report, matrix, options.threshold_for(Metric::instructions), ranking.changes);
  }
  if (ranking.changes.empty()) {
    ranking.inconclusive = "the report has no workload with two substrates to rank";
  }
  return ranking;
}

}  // namespace xtc::report
