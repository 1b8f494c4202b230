#include "harness/report/formats/overview.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "harness/utility/text.hpp"

namespace xtc::report {
namespace {

// The distinct values of one part of the keys: "a, b, c", or "12 targets" when there are many.
std::string list_part(const std::vector<Key>& keys, std::string Key::* part, std::size_t most,
                      std::string_view noun) {
  std::set<std::string> distinct;
  for (const Key& key : keys) {
    if (!(key.*part).empty()) distinct.insert(key.*part);
  }
  if (distinct.size() > most) return counted(distinct.size(), noun);
  return join({distinct.begin(), distinct.end()}, ", ");
}

}  // namespace

Status Tally::worst() const {
  for (const Status status : all_statuses) {
    if (count(status) > 0 && status != Status::skip) return status;
  }
  return Status::skip;
}

std::string Tally::text() const {
  std::vector<std::string> parts;
  using enum Status;
  for (const Status status : {fail, error, warn, pass, waived, skip}) {
    if (count(status) == 0) continue;
    parts.push_back(format_count(static_cast<double>(count(status))) + ' ' +
                    std::string(name_of(status)));
  }
  return join(parts, ", ");
}

std::vector<std::string> Guarantees::notable() const {
  std::vector<std::string> names;
  for (const char* name : {"registers", "fp-control"}) {
    if (std::ranges::find(kept, name) != kept.end()) names.emplace_back(name);
  }
  return names.empty() ? kept : names;
}

std::string Guarantees::text() const {
  std::vector<std::string> parts;
  if (!kept.empty()) parts.push_back(join(notable(), ", "));
  if (!broken.empty()) parts.push_back("not " + join(broken, ", "));
  return parts.empty() ? "not verified" : join(parts, "; ");
}

Matrix matrix_of(const Report& report) {
  constexpr std::string_view family = "abi/";
  Matrix matrix;
  for (const Check& check : report.checks) {
    Verification& cell = matrix[{check.key.target, check.key.substrate}];
    cell.tally.add(check.status);
    const bool judged = check.status != Status::skip && check.status != Status::error;
    if (!judged || !check.key.name.starts_with(family)) continue;
    (check.status == Status::pass ? cell.guarantees.kept : cell.guarantees.broken)
        .push_back(check.key.name.substr(family.size()));
  }
  return matrix;
}

Guarantees guarantees_of(const Matrix& matrix, const Key& key) {
  const auto cell = matrix.find({key.target, key.substrate});
  return cell == matrix.end() ? Guarantees{} : cell->second.guarantees;
}

std::vector<Check> outcomes_of(const Report& report) {
  std::vector<Check> outcomes = report.checks;
  for (const Unmeasured& row : report.unmeasured) {
    outcomes.push_back({row.key, row.status, row.reason, {}, row.rerun});
  }
  return outcomes;
}

std::string Finding::where() const {
  std::string text = list_part(rows, &Key::name, 16, "name");
  const auto add = [&](const char* word, const std::string& list) {
    if (!list.empty()) text += word + list;
  };
  add(" of ", list_part(rows, &Key::substrate, 5, "substrate"));
  add(" on ", list_part(rows, &Key::target, 4, "target"));
  add(" with ", list_part(rows, &Key::poller, 5, "poller"));
  return text;
}

std::vector<Finding> findings_of(const Report& report) {
  std::vector<Finding> findings;
  std::map<std::tuple<Status, std::string, std::string>, std::size_t> shared;
  for (const Check& row : outcomes_of(report)) {
    if (row.status == Status::pass) continue;
    std::size_t index = findings.size();
    if (row.status == Status::skip) {
      index = shared.try_emplace({row.status, row.message, ""}, index).first->second;
    } else if (row.status == Status::waived) {
      index =
          shared.try_emplace({row.status, row.key.name, row.key.substrate}, index).first->second;
    }
    if (index == findings.size()) findings.push_back({row, {}});
    findings[index].rows.push_back(row.key);
    findings[index].messages_differ |= row.message != findings[index].first.message;
  }
  std::ranges::stable_sort(findings, {}, [](const Finding& each) { return each.first.status; });
  return findings;
}

std::vector<const Result*> results_in_order(const Report& report) {
  static constexpr std::string_view families[] = {"switch", "yield", "spawn", "message",
                                                  "timer",  "echo",  "wake",  "memory"};
  std::vector<const Result*> results;
  results.reserve(report.results.size());
  for (const Result& result : report.results) results.push_back(&result);
  std::ranges::stable_sort(results, {}, [](const Result* result) {
    const std::string_view name = result->key.name;
    return std::ranges::find(families, name.substr(0, name.find('/')));
  });
  return results;
}

std::vector<CostGroup> cost_groups_of(const Report& report) {
  std::vector<CostGroup> groups;
  std::map<std::tuple<bool, std::string, std::string, std::string>, std::size_t> index_of;
  for (const Result* row : results_in_order(report)) {
    const Result& result = *row;
    if (result.samples.empty()) continue;
    const auto [entry, added] = index_of.try_emplace(
        {result.emulated, result.key.target, result.key.name, result.unit}, groups.size());
    if (added) groups.emplace_back();
    groups[entry->second].rows.push_back({&result, estimate_median(result.samples)});
  }
  for (CostGroup& group : groups) {
    if (group.first().emulated) continue;
    std::ranges::stable_sort(group.rows, {}, [](const auto& row) { return row.cost.value; });
  }
  std::ranges::stable_sort(groups, {}, [](const CostGroup& group) {
    return std::tie(group.first().emulated, group.first().key.target);
  });
  return groups;
}

std::string headline_of(const Report& report) {
  Tally checks;
  for (const Check& check : report.checks) checks.add(check.status);
  Tally unmeasured;
  for (const Unmeasured& row : report.unmeasured) unmeasured.add(row.status);
  std::vector<std::string> parts;
  if (!report.checks.empty()) {
    parts.push_back(counted(report.checks.size(), "check") + ": " + checks.text());
  }
  if (!report.results.empty()) parts.push_back(counted(report.results.size(), "result"));
  if (!report.unmeasured.empty()) parts.push_back("not measured: " + unmeasured.text());
  return parts.empty() ? "The report is empty" : join(parts, "; ");
}

std::string unit_of(const Result& result) {
  return result.per.empty() ? result.unit : result.unit + '/' + result.per;
}

std::string format_cost(double cost, const Result& result) {
  return format_figure(cost) + ' ' + unit_of(result);
}

std::string format_interval(const Estimate& estimate) {
  return format_figure(estimate.low) + " to " + format_figure(estimate.high);
}

std::string format_against(const PairedRatio& against) {
  return format_figure(against.ratio.value) + "x " +
         variant_of({"", "", against.substrate, against.poller}) + " (" +
         format_interval(against.ratio) + ')';
}

}  // namespace xtc::report
