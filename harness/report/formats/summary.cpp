// What a run prints: one screen, however many rows its report has.
#include <algorithm>
#include <span>

#include "harness/report/formats/formats.hpp"
#include "harness/report/formats/sections.hpp"

namespace xtc::report {
namespace {

using Names = std::vector<std::string>;

constexpr std::size_t most_names = 4;

bool fits_a_screen(const std::string& text) {
  constexpr std::size_t height = 40, width = 100;
  std::size_t lines = 0, column = 0;
  for (const char c : text) {
    if (c != '\n' && ++column <= width) continue;
    ++lines;
    column = 0;
  }
  return lines <= height;
}

std::size_t index_in(Names& names, const std::string& name) {
  if (std::ranges::find(names, name) == names.end()) names.push_back(name);
  return static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
}

// A table whose rows and columns come in the order in which they are first given a cell.
class Grid {
 public:
  void add_if_absent(const std::string& row, const std::string& column, const Text& text) {
    const std::size_t row_index = index_in(rows_, row);
    cells_.try_emplace({row_index, index_in(columns_, column)}, text);
  }

  Table table(const char* corner, Table::Align align) const {
    Table table{{{corner}}, {}};
    for (const std::string& column : columns_) table.columns.push_back({column, align});
    for (const std::string& row : rows_) {
      table.rows.emplace_back(table.columns.size()).front() = row;
    }
    for (const auto& [at, text] : cells_) table.rows[at.first][at.second + 1] = text;
    return table;
  }

 private:
  Names rows_, columns_;
  std::map<std::pair<std::size_t, std::size_t>, Text> cells_;
};

Text brief(const Tally& tally) {
  Names parts;
  for (const Status status : {Status::fail, Status::error, Status::warn}) {
    if (tally.count(status) == 0) continue;
    parts.push_back(std::to_string(tally.count(status)) + ' ' + std::string(name_of(status)));
  }
  if (parts.empty() && tally.count(Status::pass) > 0) parts.emplace_back("pass");
  if (const std::size_t waived = tally.count(Status::waived); waived > 0) {
    parts.push_back(std::to_string(waived) + " waived");
  }
  return {parts.empty() ? "skip" : join(parts, ", "), tone_of(tally.worst())};
}

Document brief_matrix_section(const Report& report) {
  constexpr std::size_t most_rows = 10;
  const Matrix matrix = matrix_of(report);
  if (matrix.size() <= most_rows) return matrix_section(report);
  Grid grid;
  for (const Check& check : report.checks) {
    const Key& key = check.key;
    grid.add_if_absent(key.target, key.substrate,
                       brief(matrix.at({key.target, key.substrate}).tally));
  }
  return {Heading{"Checks"}, grid.table("target", Table::Align::left)};
}

// Where a switch breaks the ABI, most other failures follow from that, and share one notice.
Document actions_section(const Report& report) {
  const auto is_abi = [](const Key& key) { return key.name.starts_with("abi/"); };
  std::set<std::pair<std::string, std::string>> broken;
  for (const Check& check : report.checks) {
    if (check.status == Status::fail && is_abi(check.key)) {
      broken.emplace(check.key.target, check.key.substrate);
    }
  }
  const auto follows = [&](const Key& key) {
    return !is_abi(key) && broken.contains({key.target, key.substrate});
  };

  Document document;
  std::vector<Finding> consequences;
  for (const Finding& finding : findings_of(report)) {
    if (finding.first.status > Status::warn) continue;
    if (finding.first.status == Status::fail && std::ranges::all_of(finding.rows, follows)) {
      consequences.push_back(finding);
    } else {
      document.emplace_back(notice_of(finding, most_names));
    }
  }
  if (!consequences.empty()) {
    Finding all = consequences.front();
    for (const Finding& other : std::span(consequences).subspan(1)) {
      all.rows.insert(all.rows.end(), other.rows.begin(), other.rows.end());
      all.waivers.insert(other.waivers.begin(), other.waivers.end());
      all.first.message = "These most likely follow from the abi/* failures: mend those first.";
    }
    document.emplace_back(notice_of(all, most_names));
  }
  if (!document.empty()) document.insert(document.begin(), Heading{"Failures and hazards"});
  return document;
}

// One workload of each family, on the first poller.
Document headline_costs_section(const Report& report) {
  const Names headline = {"switch/ping-pong", "yield/2", "spawn/one", "message/ping-pong",
                          "echo/1"};
  Grid grid;
  std::string target;
  for (const Result* result : results_in_order(report)) {
    const Key& key = result->key;
    if (result->emulated || result->samples.empty()) continue;
    if (std::ranges::find(headline, key.name) == headline.end()) continue;
    target = key.target;  // a run has one that is native
    grid.add_if_absent(key.substrate, key.name, format_figure(median(result->samples)));
  }
  if (target.empty()) return emulated_costs_section(report);

  Table table = grid.table("substrate", Table::Align::right);
  table.columns.push_back({"keeps"});
  const Matrix matrix = matrix_of(report);
  for (std::vector<Text>& row : table.rows) {
    const Guarantees guarantees = guarantees_of(matrix, {"", target, row.front().text, ""});
    row.emplace_back(guarantees.any_judged() ? guarantees.text() : "");
  }
  table.drop_empty_columns();
  return {Heading{"Costs on " + target + ", in ns"}, std::move(table)};
}

}  // namespace

std::string to_summary(const Report& report, Costs costs, Colour colour) {
  if (fits_a_screen(to_table(report, Colour::off))) return to_table(report, colour);

  Document document = document_of(report, {brief_matrix_section, actions_section});
  append(document, costs == Costs::headline
                       ? headline_costs_section(report)
                       : document_of(report, {emulated_costs_section, instructions_section,
                                              native_costs_section}));
  append(document, document_of(report, {warnings_section, verdict_section}));
  return render_terminal(document, colour) +
         "For every row, add -v, or give `xtcbench report` the file that -o writes.\n";
}

}  // namespace xtc::report
