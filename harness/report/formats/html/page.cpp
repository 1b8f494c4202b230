#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "harness/report/formats/formats.hpp"
#include "harness/report/formats/html/parts.hpp"
#include "harness/report/formats/sections.hpp"
#include "harness/utility/text.hpp"

namespace xtc::report {
namespace {

std::string subtitle_of(const Report& report) {
  std::set<std::string> cpus;
  for (const auto& [name, target] : report.targets) cpus.insert(target.cpu);
  std::vector<std::string> parts{report.context.date.substr(0, report.context.date.find('T'))};
  parts.insert(parts.end(), cpus.begin(), cpus.end());
  if (!report.context.version.empty()) parts.push_back("version " + report.context.version);
  std::erase(parts, "");
  return join(parts, " \u00b7 ");
}

// Links name a cell by its number, which unlike its name is always a valid fragment.
using CellNumbers = std::map<Matrix::key_type, std::size_t>;

CellNumbers number_cells(const Matrix& matrix) {
  CellNumbers numbers;
  for (const auto& [subject, cell] : matrix) numbers.emplace(subject, numbers.size());
  return numbers;
}

std::string matrix_cell(const Tally& tally, std::size_t number) {
  // A waiver is a choice, not a fault: it is named, but does not colour the cell.
  const Status worst = tally.worst();
  const bool sound = worst == Status::waived && tally.count(Status::pass) > 0;
  return fmt::format(R"(<td><a class="cell {}" href="#checks-{}">{}</a></td>)",
                     html_class(sound ? Tone::good : tone_of(worst)), number, tally.text());
}

// The targets or the substrates, by name, but those with something to look at first.
std::vector<std::string> axis_of(const Matrix& matrix, std::string Matrix::key_type::* part,
                                 Status first_calm) {
  std::map<std::string, Status> worst_of;
  for (const auto& [subject, cell] : matrix) {
    Status& worst = worst_of.try_emplace(subject.*part, first_calm).first->second;
    worst = std::min(worst, cell.tally.worst());
  }
  std::vector<std::string> names;
  names.reserve(worst_of.size());
  for (const auto& [name, worst] : worst_of) names.push_back(name);
  std::ranges::stable_sort(names, {}, [&](const std::string& name) { return worst_of.at(name); });
  return names;
}

std::string matrix_grid(const Report& report, const Matrix& matrix, const CellNumbers& numbers) {
  const auto targets = axis_of(matrix, &Matrix::key_type::first, Status::waived);
  const auto substrates = axis_of(matrix, &Matrix::key_type::second, Status::warn);
  // Where every target has substrates of its own, a grid would be huge and nearly empty.
  if (substrates.size() * targets.size() > 20 * matrix.size()) {
    return render_html(matrix_section(report));
  }

  std::string out =
      "<h2>Checks</h2>\n<div class=\"card scroll\" tabindex=\"0\"><table class=\"matrix\">\n"
      "<thead><tr><th scope=\"col\">target</th>";
  for (const std::string& substrate : substrates) {
    out += fmt::format("<th scope=\"col\">{}</th>", html_escaped(substrate));
  }
  out += "</tr></thead>\n";
  for (const std::string& target : targets) {
    const bool emulated = report.targets.contains(target) && report.targets.at(target).emulated;
    out += fmt::format("<tr><th scope=\"row\">{}{}</th>", html_escaped(target),
                       emulated ? " <small>emulated</small>" : "");
    for (const std::string& substrate : substrates) {
      const auto cell = matrix.find({target, substrate});
      out += cell == matrix.end() ? "<td></td>"
                                  : matrix_cell(cell->second.tally, numbers.at(cell->first));
    }
    out += "</tr>\n";
  }
  return out + "</table></div>\n";
}

// Following a link into a closed <details> opens it.
std::string every_check(const Report& report, const Matrix& matrix, const CellNumbers& numbers) {
  std::map<Matrix::key_type, std::vector<const Check*>> by_cell;
  for (const Check& check : report.checks) {
    by_cell[{check.key.target, check.key.substrate}].push_back(&check);
  }
  std::string out = "<h2>Every check</h2>\n";
  for (auto& [subject, checks] : by_cell) {
    std::ranges::stable_sort(checks, {}, &Check::status);
    Table table{{{"status"}, {"check"}, {"poller"}, {"message"}}, {}};
    for (const Check* check : checks) {
      table.rows.push_back({{std::string(name_of(check->status)), tone_of(check->status)},
                            check->key.name,
                            check->key.poller,
                            check->message});
    }
    table.drop_empty_columns();
    out += fmt::format(
        "<details><summary>{} {} <small>{}</small></summary><div id=\"checks-{}\">{}</div>"
        "</details>\n",
        html_escaped(subject.first), html_escaped(subject.second), matrix.at(subject).tally.text(),
        numbers.at(subject), render_html({std::move(table)}));
  }
  return out;
}

}  // namespace

std::string to_html(const Report& report) {
  const Matrix matrix = matrix_of(report);
  const CellNumbers numbers = number_cells(matrix);
  const std::vector<CostGroup> groups = cost_groups_of(report);

  std::string body = render_html(verdict_section(report));
  if (!matrix.empty()) body += matrix_grid(report, matrix, numbers);
  body += render_html(document_of(report, {failures_section, warnings_section}));
  body += html_cost_charts(groups, matrix);
  body += html_scaling_charts(groups);
  body += render_html(document_of(
      report, {instructions_section, emulated_costs_section, exemptions_section, targets_section}));
  if (!matrix.empty()) body += every_check(report, matrix, numbers);
  return html_page("xtcbench report", subtitle_of(report), body);
}

}  // namespace xtc::report
