#include "harness/report/storage/benchmark_reader.hpp"

#include <algorithm>
#include <climits>

namespace xtc::report {
namespace {

int read_int(const JsonValue& object, std::string_view key) {
  const JsonValue* value = object.find(key);
  return value != nullptr ? static_cast<int>(value->integer(-1, INT_MAX)) : 0;
}

double nanoseconds(const JsonValue& row, std::string_view key) {
  static const std::map<std::string, double> units{{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}};
  const JsonValue& unit = row.at("time_unit");
  const auto scale = units.find(unit.string());
  if (scale == units.end()) unit.fail("expected ns, us, ms or s");
  return read_amount(row.at(key)) * scale->second;
}

bool is_aggregate(const JsonValue& row) {
  const std::string type = row.string_or("run_type", "iteration");
  if (type != "iteration" && type != "aggregate") {
    row.at("run_type").fail("expected iteration or aggregate");
  }
  return type == "aggregate";
}

// The rows that share a run name: repetitions, then the aggregates made from them.
struct Benchmark {
  Result result;
  std::map<std::string, double> aggregates;
  std::size_t repetitions = 0;
  std::optional<Unmeasured> failure;

  void add(const JsonValue& row) {
    if (row.flag_or("error_occurred", false)) {
      failure = {result.key, Status::fail, row.string_or("error_message"), ""};
    } else if (row.flag_or("skipped", false)) {
      if (!failure) failure = {result.key, Status::skip, row.string_or("skip_message"), ""};
    } else if (is_aggregate(row)) {
      add_aggregate(row);
    } else {
      result.samples.push_back(nanoseconds(row, "real_time"));
      result.cpu_samples.push_back(
          nanoseconds(row, row.find("cpu_time") ? "cpu_time" : "real_time"));
      if (const JsonValue* iterations = row.find("iterations")) {
        result.iterations = static_cast<std::uint64_t>(iterations->integer(0, INT64_MAX));
      }
    }
    if (row.string_or("label") == "emulated") result.emulated = true;
  }

  void add_aggregate(const JsonValue& row) {
    const std::string name = row.string_or("aggregate_name");
    if (name != "median" && name != "mean" && name != "stddev") return;
    aggregates[name] = nanoseconds(row, "real_time");
    repetitions = static_cast<std::size_t>(std::max(0, read_int(row, "repetitions")));
  }

  void fall_back_on_aggregates() {
    const auto centre = aggregates.find(aggregates.contains("median") ? "median" : "mean");
    if (!result.samples.empty() || centre == aggregates.end()) return;
    result.samples = {centre->second};
    if (aggregates.contains("stddev") && repetitions > 1 && centre->second > 0) {
      result.spread = Spread{repetitions, std::min(aggregates["stddev"] / centre->second, 1e3)};
    }
  }
};

}  // namespace

std::string without_non_numbers(std::string_view text) {
  std::string out;
  std::size_t copied = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') in_string = !in_string;
    if (in_string && text[at] == '\\') ++at;
    if (in_string || (text[at] != 'N' && text[at] != 'I' && text[at] != '-')) continue;
    for (const std::string_view word : {"NaN", "-NaN", "Infinity", "-Infinity"}) {
      if (!text.substr(at).starts_with(word)) continue;
      out.append(text.substr(copied, at - copied)).append("null");
      copied = at + word.size();
      at = copied - 1;
      break;
    }
  }
  return out.append(text.substr(copied));
}

Context read_context(const JsonValue& file) {
  const JsonValue* json = file.find("context");
  if (json == nullptr) return {};
  Context context;
  context.date = json->string_or("date");
  context.version = json->string_or("xtcbench_version");
  context.num_cpus = read_int(*json, "num_cpus");
  context.mhz_per_cpu = read_int(*json, "mhz_per_cpu");
  context.cpu_scaling_enabled = json->flag_or("cpu_scaling_enabled", false);
  for (const JsonValue* cache : json->items_of("caches")) {
    context.caches.push_back({cache->string_or("type"), read_int(*cache, "level"),
                              cache->at("size").integer(0, INT64_MAX),
                              read_int(*cache, "num_sharing")});
  }
  for (const JsonValue* load : json->items_of("load_avg")) {
    context.load_avg.push_back(load->number());
  }
  return context;
}

double read_amount(const JsonValue& value) {
  const double amount = value.number();
  if (amount != 0 && (amount < 1e-15 || amount > 1e15)) {
    value.fail("expected 0, or a number from 1e-15 to 1e15");
  }
  return amount;
}

Report read_plain_benchmarks(const JsonValue& file) {
  std::vector<Benchmark> benchmarks;
  std::map<std::string, std::size_t> index_of;
  for (const JsonValue* row : file.at("benchmarks").items()) {
    // The fit of a family to a complexity class is not a time.
    if (row->find("big_o") != nullptr || row->find("rms") != nullptr) continue;
    const std::string name = row->string_or("run_name", row->at("name").string());
    const auto [entry, added] = index_of.try_emplace(name, benchmarks.size());
    if (added) {
      Result& result = benchmarks.emplace_back().result;
      result.key.name = name;
      result.per = "iteration";
    }
    benchmarks[entry->second].add(*row);
  }

  Report report;
  report.plain = true;
  report.context = read_context(file);
  for (Benchmark& benchmark : benchmarks) {
    benchmark.fall_back_on_aggregates();
    if (benchmark.failure) {
      report.unmeasured.push_back(*benchmark.failure);
    } else if (!benchmark.result.samples.empty()) {
      report.results.push_back(std::move(benchmark.result));
    }
  }
  return report;
}

}  // namespace xtc::report
