#pragma once

#include <string>
#include <vector>

#include "harness/report/model/report.hpp"
#include "harness/utility/testing.hpp"

namespace xtc::report {

inline std::string testdata(const std::string& name) {
  return XTC_SOURCES "/harness/report/testdata/" + name;
}

inline Result timed(const std::string& substrate, std::vector<double> samples,
                    const std::string& workload = "switch/ping-pong") {
  Result result;
  result.key = {workload, "x86_64", substrate, ""};
  result.per = "switch";
  result.samples = std::move(samples);
  return result;
}

inline Result emulated(Result result) {
  result.emulated = true;
  return result;
}

inline Result counted_at(const std::string& substrate, double instructions) {
  Result result = timed(substrate, {});
  result.instructions = instructions;
  return result;
}

// Twenty samples within 1% of `centre`.
inline std::vector<double> around(double centre) {
  std::vector<double> samples(20);
  for (int i = 0; i < 20; ++i) samples[i] = centre * (0.9905 + 0.001 * (i * 7 % 20));
  return samples;
}

inline Check checked(const std::string& name, Status status, const std::string& message = "") {
  return {{name, "x86_64", "asm", ""}, status, message, {}, ""};
}

inline Unmeasured unmeasured(Status status, const std::string& reason = "") {
  return {{"w", "x86_64", "asm", ""}, status, reason, ""};
}

inline Report report_with(std::vector<Result> results, std::vector<Check> checks = {}) {
  Report report;
  report.targets["x86_64"] = {"g++ 12.2.0", "-O2", "", false, "Some CPU"};
  report.results = std::move(results);
  report.checks = std::move(checks);
  return report;
}

}  // namespace xtc::report
