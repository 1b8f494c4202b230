#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

#include "harness/report/model/report.hpp"

namespace xtc::report {

using testing::AllOf;
using testing::Contains;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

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

// Sets a variable of the environment for a scope.
class Variable {
 public:
  Variable(const char* name, const char* value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    setenv(name, value, 1);
  }
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable() { old_ ? setenv(name_, old_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> old_;
};

// The message of the InputError that `action` throws.
template <class Action>
std::string refusal_of(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(accepted)";
}

}  // namespace xtc::report
