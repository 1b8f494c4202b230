#include "harness/report/formats/sections.hpp"

#include <algorithm>
#include <cctype>

#include "harness/utility/text.hpp"

namespace xtc::report {
namespace {

constexpr auto right = Table::Align::right;

// One figure per result, with a row per target and substrate and a column per workload.
class Pivot {
 public:
  void add(const Result& result, std::string figure) {
    const Key& key = result.key;
    const std::size_t column = column_of_.try_emplace(key.name, column_of_.size()).first->second;
    // Further workloads go to further tables, so that each fits a terminal.
    constexpr std::size_t per_table = 5;
    const std::size_t table = column / per_table;
    tables_.resize(std::max(tables_.size(), table + 1));
    tables_[table].columns[column] = key.name;
    tables_[table].cells[{key.target, variant_of(key)}][column] = std::move(figure);
  }

  // The heading, the note and the tables, or nothing.
  Document section(const char* heading, const char* note) const {
    if (tables_.empty()) return {};
    Document document{Heading{heading}, Text(note, Tone::muted)};
    for (const Part& part : tables_) document.emplace_back(table_of(part));
    return document;
  }

 private:
  struct Part {
    std::map<std::size_t, std::string> columns;
    std::map<std::pair<std::string, std::string>, std::map<std::size_t, std::string>> cells;
  };

  static Table table_of(const Part& part) {
    Table table{{{"target"}, {"substrate"}}, {}};
    for (const auto& [index, title] : part.columns) table.columns.push_back({title, right});
    for (const auto& [subject, figures] : part.cells) {
      auto& row = table.rows.emplace_back(std::vector<Text>{subject.first, subject.second});
      for (const auto& [index, title] : part.columns) {
        row.emplace_back(figures.contains(index) ? figures.at(index) : "");
      }
    }
    return table;
  }

  std::map<std::string, std::size_t> column_of_;
  std::vector<Part> tables_;
};

Document findings_between(const Report& report, Status most_urgent, Status least_urgent,
                          const char* heading) {
  Document document;
  for (const Finding& finding : findings_of(report)) {
    const Check& row = finding.first;
    if (row.status < most_urgent || row.status > least_urgent) continue;
    if (document.empty()) document.emplace_back(Heading{heading});
    // Every failure has its name shown.
    document.emplace_back(
        notice_of(finding, row.status < Status::waived ? finding.rows.size() : 16));
  }
  return document;
}

void add_cost_rows(Table& table, const CostGroup& group, const Matrix& matrix) {
  const double best = group.rows.front().cost.value;
  const bool paired = std::ranges::any_of(
      group.rows, [](const auto& row) { return row.result->against.has_value(); });
  for (const auto& [result, cost] : group.rows) {
    std::string ratio;
    if (result->against) {
      ratio = format_against(*result->against);
    } else if (!paired && result != &group.first() && best > 0) {
      ratio = format_figure(cost.value / best) + "x best";
    }
    const Guarantees guarantees = guarantees_of(matrix, result->key);
    const Tone tone = !guarantees.broken.empty() ? Tone::caution
                      : guarantees.kept.empty()  ? Tone::muted
                                                 : Tone::plain;
    table.rows.push_back({result == &group.first() ? result->key.name : "",
                          variant_of(result->key),
                          format_cost(cost.value, *result),
                          {result->samples.size() > 1 ? format_interval(cost) : "", Tone::muted},
                          ratio,
                          {result->key.substrate.empty() ? "" : guarantees.text(), tone}});
  }
}

}  // namespace

Tone tone_of(Status status) {
  switch (status) {
    case Status::fail:
    case Status::error: return Tone::bad;
    case Status::warn:
    case Status::waived: return Tone::caution;
    case Status::skip: return Tone::muted;
    case Status::pass: break;
  }
  return Tone::good;
}

Notice notice_of(const Finding& finding, std::size_t most_names) {
  const Check& row = finding.first;
  std::string label(name_of(row.status));
  for (char& letter : label) letter = static_cast<char>(std::toupper(letter));
  Notice notice{{label, tone_of(row.status)}, finding.where(most_names), row.message, row.rerun};
  if (row.status >= Status::waived) {
    notice.detail = row.message.substr(0, row.message.find('\n'));
    if (finding.messages_differ) notice.detail = "on " + row.key.target + ": " + notice.detail;
    notice.rerun.clear();
  }
  // A fault that fails more checks than this is to be mended, not accepted.
  constexpr std::size_t most_waivers = 6;
  if (!finding.waivers.empty() && finding.waivers.size() <= most_waivers) {
    notice.detail += '\n' + std::string(waiver_label) +
                     join({finding.waivers.begin(), finding.waivers.end()}, " ");
  }
  if (finding.rows.size() > 1) notice.subject += " (" + counted(finding.rows.size(), "row") + ')';
  if (!row.lost.empty()) notice.subject += "; lost: " + join(row.lost, " ");
  return notice;
}

Document warnings_of(const std::vector<std::string>& warnings) {
  Document document;
  for (const std::string& warning : warnings) {
    document.emplace_back(Text("Warning: " + warning, Tone::caution));
  }
  return document;
}

Document document_of(const Report& report, std::initializer_list<Section> sections) {
  Document document;
  for (const Section section : sections) append(document, section(report));
  return document;
}

Document verdict_section(const Report& report) {
  switch (exit_status(report)) {
    case Exit::failed: return {Text("FAILED. " + headline_of(report) + '.', Tone::bad)};
    case Exit::inconclusive: return {Text("INCOMPLETE. " + headline_of(report) + '.', Tone::bad)};
    default: return {Text(headline_of(report) + '.', Tone::good)};
  }
}

Document matrix_section(const Report& report) {
  const Matrix matrix = matrix_of(report);
  if (matrix.empty()) return {};
  std::vector<const Matrix::value_type*> cells;
  for (const auto& cell : matrix) cells.push_back(&cell);
  std::ranges::stable_sort(cells, {}, [](const auto* cell) {
    return std::min(cell->second.tally.worst(), Status::warn);
  });
  Table table{{{"target"}, {"substrate"}, {"checks"}, {"keeps"}}, {}};
  for (const auto* cell : cells) {
    const auto& [tally, guarantees] = cell->second;
    table.rows.push_back({cell->first.first,
                          cell->first.second,
                          {tally.text(), tone_of(tally.worst())},
                          guarantees.any_judged() ? guarantees.text() : ""});
  }
  table.drop_empty_columns();
  return {Heading{"Checks"}, std::move(table)};
}

Document failures_section(const Report& report) {
  return findings_between(report, Status::fail, Status::warn, "Failures and hazards");
}

Document exemptions_section(const Report& report) {
  return findings_between(report, Status::waived, Status::skip, "Waived and skipped");
}

Document native_costs_section(const Report& report) {
  const Matrix matrix = matrix_of(report);
  std::map<std::string, Table> by_target;
  for (const CostGroup& group : cost_groups_of(report)) {
    if (!group.first().emulated) add_cost_rows(by_target[group.first().key.target], group, matrix);
  }
  Document document;
  for (auto& [target, table] : by_target) {
    table.columns = {{"workload"}, {"substrate"}, {"median", right}, {"95% interval", right},
                     {"ratio"},    {"keeps"}};
    table.drop_empty_columns();
    document.emplace_back(Heading{target.empty() ? "Costs" : "Costs on " + target});
    document.emplace_back(std::move(table));
  }
  return document;
}

Document emulated_costs_section(const Report& report) {
  Pivot pivot;
  for (const Result* result : results_in_order(report)) {
    if (!result->emulated || result->samples.empty()) continue;
    std::string figure = format_cost(median(result->samples), *result);
    if (result->against) figure += ", " + format_against(*result->against);
    pivot.add(*result, std::move(figure));
  }
  return pivot.section("Costs, emulated", emulation_notice);
}

Document instructions_section(const Report& report) {
  Pivot pivot;
  for (const Result* result : results_in_order(report)) {
    if (result->instructions) pivot.add(*result, format_count(*result->instructions));
  }
  return pivot.section("Instructions per operation",
                       "These counts are exact, and the same on real hardware.");
}

Document warnings_section(const Report& report) { return warnings_of(report.warnings); }

Document targets_section(const Report& report) {
  Table table{{{"target"}, {"compiler"}, {"flags"}, {"runner"}, {"time"}, {"CPU"}}, {}};
  for (const auto& [name, target] : report.targets) {
    if (name.empty()) continue;
    table.rows.push_back({name, target.compiler, target.flags, target.runner,
                          target.emulated ? "emulated" : "native", target.cpu});
  }
  if (table.rows.empty()) return {};
  table.drop_empty_columns();
  return {Heading{"Targets"}, std::move(table)};
}

}  // namespace xtc::report
