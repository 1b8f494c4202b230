#include "harness/report/compare/caveats.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "harness/utility/text.hpp"

namespace xtc::report {
namespace {

using Warnings = std::vector<std::string>;

bool is_time(const Change& change) {
  return change.metric == Metric::time && change.unit == "ns" && change.ratio;
}

// Flags the targets on which `field` differs, with one warning for each pair of values.
void flag_difference(const Report& before, const Report& after,
                     const std::set<std::string>& targets, std::string Target::* field,
                     const char* what, const char* advice, Warnings& warnings) {
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> differences;
  for (const std::string& name : targets) {
    if (!before.targets.contains(name) || !after.targets.contains(name)) continue;
    const std::string& was = before.targets.at(name).*field;
    const std::string& is = after.targets.at(name).*field;
    if (was != is) differences[{was, is}].push_back(name);
  }
  for (const auto& [values, names] : differences) {
    warnings.push_back(fmt::format("different {} on {}: \"{}\", then \"{}\". {}", what,
                                   join(names, ", "), values.first, values.second, advice));
  }
}

// A Google Benchmark file does not name its CPU, but describes it.
std::string describe_cpu(const Context& context) {
  std::string text = counted(static_cast<std::size_t>(std::max(0, context.num_cpus)), "core");
  if (context.mhz_per_cpu > 0) text += fmt::format(" at {} MHz", context.mhz_per_cpu);
  for (const Context::Cache& cache : context.caches) {
    if (cache.level > 1) text += fmt::format(", L{} {} KiB", cache.level, cache.size >> 10);
  }
  return text;
}

bool differ_in_cpu(const Context& before, const Context& after) {
  // The frequency is whatever it was at that moment, so only a wide gap means anything.
  const auto [slower, faster] = std::minmax(before.mhz_per_cpu, after.mhz_per_cpu);
  return before.num_cpus != after.num_cpus || before.caches != after.caches ||
         (slower > 0 && faster > 1.2 * slower);
}

std::optional<double> reference_time(const Report& report) {
  std::vector<double> times;
  for (const Result& result : report.results) {
    if (result.emulated) continue;
    times.insert(times.end(), result.reference_samples.begin(), result.reference_samples.end());
  }
  return times.empty() || median(times) == 0 ? std::nullopt : std::optional(median(times));
}

void flag_machines(const Report& before, const Report& after, const std::set<std::string>& timed,
                   Warnings& warnings) {
  constexpr const char* advice = "Time both on one machine, or use --metric instructions.";
  const std::size_t earlier = warnings.size();
  flag_difference(before, after, timed, &Target::cpu, "CPUs", advice, warnings);
  if (warnings.size() == earlier && differ_in_cpu(before.context, after.context)) {
    warnings.push_back(fmt::format("different CPUs: {}, then {}. {}", describe_cpu(before.context),
                                   describe_cpu(after.context), advice));
  }
  flag_difference(before, after, timed, &Target::runner, "runners", advice, warnings);

  const auto was = reference_time(before);
  const auto is = reference_time(after);
  if (was && is && std::abs(*is / *was - 1) > 0.05) {
    warnings.push_back(fmt::format(
        "the machine itself ran {:.0f}% {} for the new report. The ratios allow for that, and "
        "their intervals are wider. A fixed CPU frequency would narrow them.",
        std::abs(*is / *was - 1) * 100, *is > *was ? "slower" : "faster"));
  }
}

void flag_weak_evidence(const std::vector<Change>& changes, Warnings& warnings) {
  const auto count = [&](auto predicate) {
    return static_cast<std::size_t>(std::ranges::count_if(
        changes, [&](const Change& change) { return is_time(change) && predicate(change); }));
  };
  if (const auto rows = count([](const Change& change) { return !change.has_interval; })) {
    warnings.push_back(counted(rows, "row") +
                       " had no repetitions, so the threshold alone decided and noise may have. "
                       "Use --rounds, or --benchmark_repetitions=20 with Google Benchmark.");
  }
  if (const auto rows =
          count([](const Change& change) { return change.verdict == Verdict::unsure; })) {
    warnings.push_back(counted(rows, "row") +
                       " moved past the threshold, but by no more than the noise. To find out, "
                       "run both again with more --rounds or on a quieter machine.");
  }
  if (count([](const Change& change) { return change.emulated; }) > 0) {
    warnings.emplace_back(
        "emulated times measure the emulator. For those targets, use --metric instructions.");
  }
}

}  // namespace

Warnings caveats_of(const Report& before, const Report& after, const std::vector<Change>& changes) {
  std::set<std::string> measured;
  std::set<std::string> timed;
  for (const Change& change : changes) {
    if (change.before && change.after) measured.insert(change.key.target);
    if (is_time(change)) timed.insert(change.key.target);
  }
  Warnings warnings;
  constexpr const char* advice =
      "That alone can change a cost: measure the old code again with the new.";
  flag_difference(before, after, measured, &Target::compiler, "compilers", advice, warnings);
  flag_difference(before, after, measured, &Target::flags, "flags", advice, warnings);
  if (!timed.empty()) {
    flag_machines(before, after, timed, warnings);
    for (const std::string& warning : before.warnings) warnings.push_back("old report: " + warning);
    for (const std::string& warning : after.warnings) warnings.push_back("new report: " + warning);
  }
  flag_weak_evidence(changes, warnings);
  return warnings;
}

}  // namespace xtc::report
