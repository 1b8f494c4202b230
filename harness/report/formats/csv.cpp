#include "harness/report/formats/csv.hpp"

#include <fmt/format.h>

#include "harness/report/formats/formats.hpp"
#include "harness/utility/text.hpp"

namespace xtc::report {
namespace {

std::string csv_field(std::string_view raw) {
  std::string text = printable(raw);
  // Spreadsheets run such a field even when it is quoted; an apostrophe marks it as text.
  const std::size_t first = text.find_first_not_of(" \n");
  if (first != std::string::npos && text.find_first_of("=+-@") == first) text.insert(0, 1, '\'');
  // In some locales the semicolon separates fields.
  if (text.find_first_of(",;\"\n") == std::string::npos) return text;
  return '"' + replace_all(text, "\"", "\"\"") + '"';
}

}  // namespace

std::string csv_line(std::initializer_list<std::string_view> fields) {
  std::string line;
  for (const std::string_view field : fields) line += csv_field(field) + ',';
  line.pop_back();
  return line + "\r\n";
}

std::string csv_number(std::optional<double> value) { return value ? fmt::to_string(*value) : ""; }

std::string to_csv(const Report& report) {
  std::string out =
      csv_line({"kind", "name", "target", "substrate", "poller", "status", "emulated", "unit",
                "per", "median", "ci95_low", "ci95_high", "instructions", "lost", "message"});
  const auto add_outcome = [&](const char* kind, const Key& key, Status status,
                               const std::string& lost, const std::string& message) {
    out += csv_line({kind, key.name, key.target, key.substrate, key.poller, name_of(status), "", "",
                     "", "", "", "", "", lost, message});
  };
  for (const Result& result : report.results) {
    std::optional<Estimate> cost;
    if (!result.samples.empty()) cost = estimate_median(result.samples);
    const Key& key = result.key;
    out += csv_line({"workload", key.name, key.target, key.substrate, key.poller, "",
                     result.emulated ? "true" : "false", result.unit, result.per,
                     cost ? csv_number(cost->value) : "", cost ? csv_number(cost->low) : "",
                     cost ? csv_number(cost->high) : "", csv_number(result.instructions), "", ""});
  }
  for (const Unmeasured& row : report.unmeasured) {
    add_outcome("workload", row.key, row.status, "", row.reason);
  }
  for (const Check& check : report.checks) {
    add_outcome("check", check.key, check.status, join(check.lost, " "), check.message);
  }
  return out;
}

}  // namespace xtc::report
