#include <cmath>

#include "harness/report/model/privacy.hpp"
#include "harness/report/storage/benchmark_writer.hpp"
#include "harness/report/storage/json_output.hpp"
#include "harness/report/storage/report_file.hpp"
#include "harness/utility/files.hpp"

namespace xtc::report {
namespace {

Json check_json(const Check& check) {
  Json row = key_json("check", check.key);
  row["status"] = name_of(check.status);
  row["message"] = check.message;
  row["lost"] = check.lost;
  if (!check.rerun.empty()) row["rerun"] = check.rerun;
  return row;
}

Json count_json(double count) {
  return count == std::floor(count) ? Json(static_cast<std::int64_t>(count)) : Json(count);
}

Json result_json(const Result& result) {
  Json row = key_json("workload", result.key);
  row["emulated"] = result.emulated;
  row["unit"] = result.unit;
  row["per"] = result.per;
  row["median"] = nullptr;
  row["ci95"] = nullptr;
  if (!result.samples.empty()) {
    const Estimate cost = estimate_median(result.samples);
    row["median"] = cost.value;
    row["ci95"] = interval_json(cost);
  }
  row["samples"] = result.samples;
  if (!result.cpu_samples.empty()) row["cpu_samples"] = result.cpu_samples;
  if (!result.reference_samples.empty()) row["reference_samples"] = result.reference_samples;
  row["iterations"] = result.iterations;
  row["instructions"] = result.instructions ? count_json(*result.instructions) : Json();
  if (const auto& against = result.against) {
    row["against"] = {{"substrate", against->substrate},
                      {"poller", poller_json(against->poller)},
                      {"ratio", against->ratio.value},
                      {"ci95", interval_json(against->ratio)}};
  }
  return row;
}

Json unmeasured_json(const Unmeasured& unmeasured) {
  Json row = key_json("workload", unmeasured.key);
  row["status"] = name_of(unmeasured.status);
  row["reason"] = unmeasured.reason;
  if (!unmeasured.rerun.empty()) row["rerun"] = unmeasured.rerun;
  return row;
}

}  // namespace

std::string to_json(const Report& report) {
  Json file = benchmark_file(report, Repetitions::each);
  Json& xtc = file["xtc"] = object_with_room_for(6);
  xtc["schema"] = schema_version;
  xtc["targets"] = Json::object();
  for (const auto& [name, target] : report.targets) {
    xtc["targets"][name] = {{"compiler", target.compiler},
                            {"flags", target.flags},
                            {"runner", target.runner},
                            {"emulated", target.emulated},
                            {"cpu", target.cpu}};
  }
  xtc["checks"] = array_of(report.checks, check_json);
  xtc["results"] = array_of(report.results, result_json);
  xtc["unmeasured"] = array_of(report.unmeasured, unmeasured_json);
  xtc["warnings"] = report.warnings;
  return dump_by_row(file);
}

void save_report(Report report, const std::string& path) {
  anonymise(report, this_machine());
  write_file(path, to_json(report));
}

}  // namespace xtc::report
