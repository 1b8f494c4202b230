// The only file that includes Google Benchmark.
#include "harness/host/measure/benchmark_driver.hpp"

#include <benchmark/benchmark.h>
#include <fmt/chrono.h>

#include <algorithm>
#include <ctime>
#include <exception>

#include "harness/host/system/build_facts.hpp"
#include "harness/host/system/words.hpp"

namespace xtc::host {
namespace {

using Run = benchmark::BenchmarkReporter::Run;

struct LastRun : benchmark::BenchmarkReporter {
  bool ReportContext(const Context&) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override { run = runs.back(); }
  Run run;
};

// BENCHMARK_* variables in the environment set the library's flags, and only arguments outrank
// them.
void initialise_once() {
  [[maybe_unused]] static const bool done = [] {
    static Words words = {"xtcbench",
                          "--benchmark_filter=.",
                          "--benchmark_list_tests=false",
                          "--benchmark_dry_run=false",
                          "--benchmark_repetitions=1",
                          "--benchmark_min_warmup_time=0",
                          "--benchmark_format=console",
                          "--benchmark_out=",
                          "--benchmark_out_format=json",
                          "--benchmark_perf_counters=",
                          "--v=0"};
    std::vector<char*> arguments;
    for (std::string& word : words) arguments.push_back(word.data());
    int count = static_cast<int>(arguments.size());
    benchmark::Initialize(&count, arguments.data());
    return true;
  }();
}

// `configure` says how long to run it. An exception is carried round the library, whose own way of
// reporting an error crashes version 1.7.1.
template <class Configure>
Run run_benchmark(const Batch& batch, Configure configure) {
  initialise_once();
  std::exception_ptr failure;
  const auto body = [&](benchmark::State& state) {
    const benchmark::IterationCount asked = state.max_iterations;
    while (state.KeepRunningBatch(asked)) {
      try {
        const protocol::Measurement measured = batch(asked);
        const auto done = static_cast<double>(measured.operations);
        // A time of zero would send it to a billion iterations.
        const double wall_ns = std::max(1.0, static_cast<double>(measured.wall_ns)) / done;
        state.SetIterationTime(wall_ns * static_cast<double>(asked) * 1e-9);
        state.counters["cpu_ns"] = static_cast<double>(measured.cpu_ns) / done;
      } catch (...) {
        failure = std::current_exception();
        state.SetIterationTime(1e3);
      }
    }
  };
  configure(*benchmark::RegisterBenchmark("batch", body)->UseManualTime());
  LastRun reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
  benchmark::ClearRegisteredBenchmarks();
  if (failure) std::rethrow_exception(failure);
  return reporter.run;
}

}  // namespace

std::uint64_t calibrate(const Batch& batch, double seconds) {
  // One batch that met a cold cache or lost the processor would end the search far too soon.
  const Batch best_of_two = [&](std::uint64_t operations) {
    const protocol::Measurement first = batch(operations);
    if (static_cast<double>(first.wall_ns) * 1e-9 < seconds / 2) return first;
    return std::min(first, batch(operations),
                    [](auto& a, auto& b) { return a.wall_ns < b.wall_ns; });
  };
  const Run run = run_benchmark(best_of_two, [&](auto& b) { b.MinTime(seconds / 2); });
  const double operations =
      static_cast<double>(run.iterations) * seconds / run.real_accumulated_time;
  return static_cast<std::uint64_t>(std::clamp(operations, 1.0, 1e9));
}

Cost time_batch(const Batch& batch, std::uint64_t operations) {
  Run run = run_benchmark(
      batch, [&](auto& b) { b.Iterations(static_cast<benchmark::IterationCount>(operations)); });
  return {run.GetAdjustedRealTime() * 1e9 / benchmark::GetTimeUnitMultiplier(run.time_unit),
          run.counters["cpu_ns"]};
}

report::Context machine_context() {
  const benchmark::CPUInfo& cpu = benchmark::CPUInfo::Get();
  report::Context context{.date = fmt::format("{:%FT%T}+00:00", fmt::gmtime(std::time(nullptr))),
                          .version = build_facts::version,
                          .num_cpus = cpu.num_cpus,
                          .mhz_per_cpu = static_cast<int>(cpu.cycles_per_second / 1e6),
                          .cpu_scaling_enabled = cpu.scaling == benchmark::CPUInfo::ENABLED,
                          .caches = {},
                          .load_avg = cpu.load_avg};
  for (const auto& cache : cpu.caches) {
    context.caches.push_back({cache.type, cache.level, cache.size, cache.num_sharing});
  }
  return context;
}

}  // namespace xtc::host
