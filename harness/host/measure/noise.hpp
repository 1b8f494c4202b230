// What makes timings vary on this machine. Each warning says what to do about it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/host/system/process.hpp"
#include "harness/report/model/report.hpp"

namespace xtc::host {

// Measures what other programs take of the processors. The load average cannot: it remembers our
// own builds and checks.
class LoadMeter {
 public:
  // Since construction, in processors. Our children count as ours once they have ended.
  double others_load() const;

 private:
  static double others_cpu_seconds();

  Clock::time_point start_ = Clock::now();
  double start_seconds_ = others_cpu_seconds();
};

Words machine_warnings(const report::Context& machine, double others_load);
std::optional<std::string> outlier_warning(const std::vector<report::Result>& results);

std::string cpu_model();
bool in_virtual_machine();

}  // namespace xtc::host
