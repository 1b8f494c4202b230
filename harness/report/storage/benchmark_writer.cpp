#include "harness/report/storage/benchmark_writer.hpp"

namespace xtc::report {
namespace {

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
    Json& row = rows_.emplace_back(object_with_room_for(16));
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

}  // namespace

Json benchmark_file(const Report& report, Repetitions repetitions) {
  Json file = object_with_room_for(3);
  file["context"] = context_json(report.context);
  file["benchmarks"] = BenchmarkRows(report, repetitions).take();
  return file;
}

}  // namespace xtc::report
