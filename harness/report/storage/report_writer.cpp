#include <cmath>

#include "harness/report/base/files.hpp"
#include "harness/report/formats/formats.hpp"
#include "harness/report/model/privacy.hpp"
#include "harness/report/storage/json_output.hpp"
#include "harness/report/storage/report_file.hpp"

namespace xtc::report {
namespace {

template <class Row, class Convert>
Json array_of(const std::vector<Row>& rows, Convert convert) {
  Json array = Json::array();
  for (const Row& row : rows) array.push_back(convert(row));
  return array;
}

Json context_json(const Context& context) {
  const auto cache_json = [](const Context::Cache& cache) -> Json {
    return {{"type", cache.type},
            {"level", cache.level},
            {"size", cache.size},
            {"num_sharing", cache.num_sharing}};
  };
  return {{"date", context.date},
          {"executable", "xtcbench"},
          {"num_cpus", context.num_cpus},
          {"mhz_per_cpu", context.mhz_per_cpu},
          {"cpu_scaling_enabled", context.cpu_scaling_enabled},
          {"caches", array_of(context.caches, cache_json)},
          {"load_avg", context.load_avg},
          {"library_build_type", "release"},
          {"xtcbench_version", context.version}};
}

enum class Repetitions { each, median_only };

class BenchmarkRows {
 public:
  BenchmarkRows(const Report& report, Repetitions repetitions) {
    for (const Result& result : report.results) {
      if (result.unit != "ns" || result.samples.empty()) continue;
      const auto& cpu = result.cpu_samples.empty() ? result.samples : result.cpu_samples;
      if (repetitions == Repetitions::each) {
        for (std::size_t i = 0; i < result.samples.size(); ++i) {
          add(result, result.samples.size(), result.samples[i], cpu[i])["repetition_index"] = i;
        }
        mark_as_median(add(result, result.samples.size(), median(result.samples), median(cpu)));
      } else {
        add(result, 1, median(result.samples), median(cpu))["repetition_index"] = 0;
      }
      ++family_;
    }
  }

  Json take() { return std::move(rows_); }

 private:
  Json& add(const Result& result, std::size_t repetitions, double real_time, double cpu_time) {
    Json& row = rows_.emplace_back(Json::object());
    // Growing an ordered object copies its members.
    row.get_ref<Json::object_t&>().reserve(16);
    row["name"] = benchmark_name(result);
    row["family_index"] = family_;
    row["per_family_instance_index"] = 0;
    row["run_name"] = benchmark_name(result);
    row["run_type"] = "iteration";
    row["repetitions"] = repetitions;
    row["threads"] = 1;
    row["iterations"] = result.iterations;
    row["real_time"] = real_time;
    row["cpu_time"] = cpu_time;
    row["time_unit"] = "ns";
    if (result.emulated) row["label"] = "emulated";
    return row;
  }

  static void mark_as_median(Json& row) {
    row["name"].get_ref<std::string&>() += "_median";
    row["run_type"] = "aggregate";
    row["iterations"] = row["repetitions"];
    row["aggregate_name"] = "median";
    row["aggregate_unit"] = "time";
  }

  Json rows_ = Json::array();
  std::size_t family_ = 0;
};

Json benchmark_file(const Report& report, Repetitions repetitions) {
  Json file = Json::object();
  file.get_ref<Json::object_t&>().reserve(3);
  file["context"] = context_json(report.context);
  file["benchmarks"] = BenchmarkRows(report, repetitions).take();
  return file;
}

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
                      {"poller", against->poller.empty() ? Json() : Json(against->poller)},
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
  Json& xtc = file["xtc"] = Json::object();
  xtc.get_ref<Json::object_t&>().reserve(6);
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

std::string to_medians(const Report& report) {
  return dump_by_row(benchmark_file(report, Repetitions::median_only));
}

void save_report(Report report, const std::string& path) {
  anonymise(report, this_machine());
  write_file(path, to_json(report));
}

}  // namespace xtc::report
