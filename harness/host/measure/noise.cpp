#include "harness/host/measure/noise.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <fstream>

#include "harness/utility/text.hpp"

namespace xtc::host {
namespace {

double cpu_seconds_of(int who) {
  rusage usage{};
  getrusage(who, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
}

// Includes the time that a hypervisor gave to other machines.
double busy_seconds() {
  std::ifstream stat("/proc/stat");
  std::string label;
  double user = 0, nice = 0, system = 0, idle = 0, waiting = 0, irq = 0, soft_irq = 0, stolen = 0;
  stat >> label >> user >> nice >> system >> idle >> waiting >> irq >> soft_irq >> stolen;
  return (user + nice + system + irq + soft_irq + stolen) /
         static_cast<double>(sysconf(_SC_CLK_TCK));
}

std::string cpu_property(const std::string& name) {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    const Words parts = split(line, ":");
    if (parts.size() == 2 && parts[0] == name) return parts[1];
  }
  return "";
}

}  // namespace

double LoadMeter::others_cpu_seconds() {
  return busy_seconds() - cpu_seconds_of(RUSAGE_SELF) - cpu_seconds_of(RUSAGE_CHILDREN);
}

double LoadMeter::others_load() const {
  // The kernel counts in hundredths of a second, which would swamp a shorter span.
  constexpr double shortest_span = 0.25;
  const double span = std::chrono::duration<double>(Clock::now() - start_).count();
  return std::max(0.0, others_cpu_seconds() - start_seconds_) / std::max(span, shortest_span);
}

Words machine_warnings(const report::Context& machine, double others_load) {
  Words warnings;
  if (others_load > std::max(0.4, 0.1 * machine.num_cpus)) {
    warnings.push_back(fmt::format(
        "Load: other programs kept {:.1f} of {} processors busy. Stop them, or use --instructions, "
        "which load cannot change.",
        others_load, machine.num_cpus));
  }
  if (machine.cpu_scaling_enabled) {
    warnings.emplace_back(
        "CPU frequency scaling is on, so times drift. Turn it off with: sudo cpupower "
        "frequency-set --governor performance");
  }
  return warnings;
}

std::optional<std::string> outlier_warning(const std::vector<report::Result>& results) {
  // The median and its interval tolerate one outlier in ten samples.
  Words rows;
  for (const report::Result& result : results) {
    if (!result.emulated && !result.samples.empty() &&
        report::count_outliers(result.samples) * 10 > result.samples.size()) {
      rows.push_back(report::describe(result.key));
    }
  }
  if (rows.empty()) return std::nullopt;
  return fmt::format(
      "Outliers in {} ({}): something disturbed the run. Repeat it on a quieter machine, or with "
      "more --rounds.",
      counted(rows.size(), "result"), shortened(join(rows, ", "), 120));
}

std::string cpu_model() { return cpu_property("model name"); }

bool in_virtual_machine() { return contains(split(cpu_property("flags"), " "), "hypervisor"); }

}  // namespace xtc::host
