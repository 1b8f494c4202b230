#include "harness/report/formats/overview.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "harness/utility/text.hpp"

namespace xtc::report {
namespace {

std::vector<std::string> distinct_parts(const std::vector<Key>& keys, std::string Key::* part) {
  std::set<std::string> distinct;
  for (const Key& key : keys) {
    if (!(key.*part).empty()) distinct.insert(key.*part);
  }
  return {distinct.begin(), distinct.end()};
}

// "a, b and 7 more"
std::string first_few(std::vector<std::string> names, std::size_t most) {
  if (names.size() <= most) return join(names, ", ");
  const std::string rest = " and " + std::to_string(names.size() - most) + " more";
  names.resize(most);
  return join(names, ", ") + rest;
}

// The distinct values of one part of the keys: "a, b, c", or "12 targets" when there are many.
std::string list_part(const std::vector<Key>& keys, std::string Key::* part, std::size_t most,
                      std::string_view noun) {
  const std::vector<std::string> distinct = distinct_parts(keys, part);
  return distinct.size() > most ? counted(distinct.size(), noun) : join(distinct, ", ");
}

// The first line after the summary that starts with `label`, from the newline before it.
std::string line_labelled(const std::string& message, std::string_view label) {
  const std::size_t start = message.find('\n' + std::string(label));
  if (start == std::string::npos) return "";
  return message.substr(start, message.find('\n', start + 1) - start);
}

// Takes it out of the message.
std::string take_waiver(std::string& message) {
  const std::size_t start = message.rfind('\n' + std::string(waiver_label));
  if (start == std::string::npos || message.find('\n', start + 1) != std::string::npos) return "";
  std::string waiver = message.substr(start + 1 + waiver_label.size());
  message.erase(start);
  return waiver;
}

std::vector<std::string> reason_of(const Check& row) {
  const Key& key = row.key;
  if (row.status == Status::skip) return {row.message};
  if (row.status == Status::waived) return {key.name, key.substrate};
  const std::string place = line_labelled(row.message, crash_place_label);
  if (!place.empty()) return {key.substrate, key.target, place};
  return {key.substrate, row.message, join(row.lost, " "), ""};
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
  if (!broken.empty()) parts.push_back("not " + first_few(broken, 4));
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

std::string Finding::where(std::size_t most_names) const {
  std::string text = first_few(distinct_parts(rows, &Key::name), most_names);
  const auto add = [&](const char* word, const std::string& list) {
    if (!list.empty()) text += word + list;
  };
  add(" of ", list_part(rows, &Key::substrate, 5, "substrate"));
  add(" on ",
      list_part(rows, &Key::target, first.status < Status::waived ? rows.size() : 4, "target"));
  add(" with ", list_part(rows, &Key::poller, 5, "poller"));
  return text;
}

std::vector<Finding> findings_of(const Report& report) {
  std::vector<Finding> findings;
  std::map<std::pair<Status, std::vector<std::string>>, std::size_t> index_of;
  for (Check& row : outcomes_of(report)) {
    if (row.status == Status::pass) continue;
    const std::string waiver = take_waiver(row.message);
    const auto [entry, added] = index_of.try_emplace({row.status, reason_of(row)}, findings.size());
    if (added) findings.push_back({row, {}});
    Finding& finding = findings[entry->second];
    finding.rows.push_back(row.key);
    if (!waiver.empty()) finding.waivers.insert(waiver);
    finding.messages_differ |= row.message != finding.first.message;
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
