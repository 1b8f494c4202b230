// Unknown keys are passed over, so that a release may add some without a new schema number.
#include <climits>
#include <set>

#include "harness/report/storage/benchmark_reader.hpp"
#include "harness/report/storage/report_file.hpp"
#include "harness/utility/files.hpp"

namespace xtc::report {
namespace {

const std::string& read_name(const JsonValue& value) {
  if (value.string().empty()) value.fail("expected a name, found an empty string");
  return value.string();
}

Key read_key(const JsonValue& row, const char* kind) {
  return {read_name(row.at(kind)), read_name(row.at("target")), read_name(row.at("substrate")),
          row.string_or("poller")};
}

Status read_status(const JsonValue& value) {
  for (const Status status : all_statuses) {
    if (name_of(status) == value.string()) return status;
  }
  value.fail("expected pass, fail, warn, waived, skip or error");
}

std::vector<double> read_amounts(const JsonValue& row, std::string_view key) {
  std::vector<double> amounts;
  for (const JsonValue* item : row.items_of(key)) amounts.push_back(read_amount(*item));
  return amounts;
}

std::vector<double> read_companions(const JsonValue& row, std::string_view key, std::size_t count) {
  std::vector<double> amounts = read_amounts(row, key);
  if (!amounts.empty() && amounts.size() != count) row.at(key).fail("expected one for each sample");
  return amounts;
}

Check read_check(const JsonValue& row) {
  Check check{read_key(row, "check"),
              read_status(row.at("status")),
              row.string_or("message"),
              {},
              row.string_or("rerun")};
  if (const JsonValue* lost = row.find("lost")) check.lost = lost->strings();
  return check;
}

PairedRatio read_against(const JsonValue& json) {
  const std::vector<double> ends = read_amounts(json, "ci95");
  if (ends.size() != 2) json.at("ci95").fail("expected two numbers");
  return {read_name(json.at("substrate")),
          json.string_or("poller"),
          {read_amount(json.at("ratio")), ends[0], ends[1]}};
}

// "median" and "ci95" are there for other readers: we compute them from the samples.
Result read_result(const JsonValue& row) {
  Result result;
  result.key = read_key(row, "workload");
  result.emulated = row.at("emulated").boolean();
  result.unit = read_name(row.at("unit"));
  result.per = row.string_or("per");
  result.samples = read_amounts(row, "samples");
  if (const JsonValue* median = row.find("median")) {
    const double value = read_amount(*median);
    if (result.samples.empty()) result.samples = {value};
  }
  result.cpu_samples = read_companions(row, "cpu_samples", result.samples.size());
  result.reference_samples = read_companions(row, "reference_samples", result.samples.size());
  if (const JsonValue* iterations = row.find("iterations")) {
    result.iterations = static_cast<std::uint64_t>(iterations->integer(0, INT64_MAX));
  }
  if (const JsonValue* count = row.find("instructions")) result.instructions = read_amount(*count);
  if (const JsonValue* against = row.find("against")) result.against = read_against(*against);
  if (result.samples.empty() && !result.instructions) {
    row.fail("has neither samples nor instructions");
  }
  return result;
}

Unmeasured read_unmeasured(const JsonValue& row) {
  return {read_key(row, "workload"), read_status(row.at("status")), row.string_or("reason"),
          row.string_or("rerun")};
}

template <class Row>
std::vector<Row> read_rows(const JsonValue::Children& items, Row (*read)(const JsonValue&)) {
  std::vector<Row> rows;
  std::set<Key> seen;
  for (const JsonValue* item : items) {
    const Key& key = rows.emplace_back(read(*item)).key;
    if (!seen.insert(key).second) item->fail("a second row for " + describe(key));
  }
  return rows;
}

Report read_ours(const JsonValue& file, const JsonValue& xtc) {
  const JsonValue& schema = xtc.at("schema");
  if (const auto number = schema.integer(1, INT_MAX); number > schema_version) {
    schema.fail("schema " + std::to_string(number) + " is newer than this xtcbench, which reads " +
                std::to_string(schema_version) + "; upgrade it");
  }
  Report report;
  report.context = read_context(file);
  for (const JsonValue* target : xtc.at("targets").members()) {
    report.targets[target->key()] = {target->string_or("compiler"), target->string_or("flags"),
                                     target->string_or("runner"),
                                     target->flag_or("emulated", false), target->string_or("cpu")};
  }
  report.checks = read_rows(xtc.at("checks").items(), read_check);
  report.results = read_rows(xtc.at("results").items(), read_result);
  report.unmeasured = read_rows(xtc.items_of("unmeasured"), read_unmeasured);
  if (const JsonValue* warnings = xtc.find("warnings")) report.warnings = warnings->strings();
  return report;
}

}  // namespace

Report parse_report(std::string_view text, const std::string& file) {
  const JsonDocument document(without_non_numbers(text), file, Comments::refused);
  const JsonValue& root = document.root();
  if (root.is_object()) {
    if (const JsonValue* xtc = root.find("xtc")) return read_ours(root, *xtc);
    if (root.find("benchmarks") != nullptr) return read_plain_benchmarks(root);
  }
  root.fail("not a report: expected an object with the key \"xtc\" or \"benchmarks\" at the top");
}

Report load_report(const std::string& path) {
  return blaming_size_of(path, [&] { return parse_report(read_file(path, max_json_bytes), path); });
}

}  // namespace xtc::report
