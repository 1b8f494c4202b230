#include "harness/report/compare/show.hpp"

#include "harness/report/formats/csv.hpp"
#include "harness/report/formats/formats.hpp"
#include "harness/report/formats/html/parts.hpp"
#include "harness/report/storage/json_output.hpp"

namespace xtc::report {
namespace {

Document outcome_first(const Comparison& comparison) {
  Document document{outcome_of(comparison)};
  append(document, readable(comparison));
  return document;
}

std::string as_table(const Comparison& comparison, Colour colour) {
  Document document = readable(comparison);
  document.emplace_back(outcome_of(comparison));
  return render_terminal(document, colour);
}

std::string as_markdown(const Comparison& comparison, Colour) {
  return render_markdown(outcome_first(comparison));
}

std::string as_html(const Comparison& comparison, Colour) {
  return html_page("xtcbench comparison", "", render_html(outcome_first(comparison)));
}

std::string as_junit(const Comparison& comparison, Colour) {
  Report cases;
  for (const Change& change : comparison.changes) {
    Check& row = cases.checks.emplace_back();
    row.key = change.key;
    if (change.metric != Metric::check) row.key.name += ' ' + std::string(name_of(change.metric));
    row.status = change.verdict == Verdict::regression ? Status::fail
                 : change.verdict == Verdict::refused  ? Status::error
                 : change.verdict == Verdict::missing  ? Status::skip
                                                       : Status::pass;
    row.message = std::string(name_of(change.verdict)) + ": " + summary_of(change);
    if (!change.note.empty()) row.message += '\n' + change.note;
    row.rerun = change.rerun;
  }
  if (comparison.inconclusive) {
    cases.checks.push_back(
        {{"compare", "", "", ""}, Status::error, *comparison.inconclusive, {}, ""});
  }
  return to_junit(cases);
}

std::string as_csv(const Comparison& comparison, Colour) {
  std::string out = csv_line({"metric", "name", "target", "substrate", "poller", "emulated", "unit",
                              "old", "new", "ratio", "low", "high", "verdict", "note"});
  for (const Change& change : comparison.changes) {
    const auto side = [](std::optional<Status> status, std::optional<double> value) {
      return status ? std::string(name_of(*status)) : csv_number(value);
    };
    const Key& key = change.key;
    out += csv_line({name_of(change.metric), key.name, key.target, key.substrate, key.poller,
                     change.emulated ? "true" : "false", change.unit,
                     side(change.status_before, change.before),
                     side(change.status_after, change.after),
                     change.ratio ? csv_number(change.ratio->value) : "",
                     change.has_interval ? csv_number(change.ratio->low) : "",
                     change.has_interval ? csv_number(change.ratio->high) : "",
                     name_of(change.verdict), change.note});
  }
  return out;
}

Json change_json(const Change& change) {
  const auto side = [](std::optional<Status> status, std::optional<double> value) {
    if (status) return Json(name_of(*status));
    return value ? Json(*value) : Json();
  };
  Json row = key_json("name", change.key);
  row["metric"] = name_of(change.metric);
  row["emulated"] = change.emulated;
  row["unit"] = change.unit;
  row["old"] = side(change.status_before, change.before);
  row["new"] = side(change.status_after, change.after);
  row["ratio"] = change.ratio ? Json(change.ratio->value) : Json();
  row["interval"] = change.has_interval ? interval_json(*change.ratio) : Json();
  row["verdict"] = name_of(change.verdict);
  row["note"] = change.note;
  return row;
}

std::string as_json(const Comparison& comparison, Colour) {
  Json document{{"exit", static_cast<int>(comparison.exit_status())},
                {"outcome", outcome_of(comparison).text},
                {"warnings", comparison.warnings},
                {"rows", Json::array()}};
  for (const Change& change : comparison.changes) document["rows"].push_back(change_json(change));
  return dump_by_row(document);
}

const FormatTable<Comparison> formats{{"table", as_table}, {"markdown", as_markdown},
                                      {"html", as_html},   {"junit", as_junit},
                                      {"csv", as_csv},     {"json", as_json}};

}  // namespace

std::vector<std::string> comparison_formats() { return formats.names(); }

std::string show(const Comparison& comparison, const std::string& format, Colour colour) {
  return formats.show(comparison, format, colour);
}

}  // namespace xtc::report
