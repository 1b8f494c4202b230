#include "harness/guest/workload.hpp"

#include <chrono>

#include "harness/guest/system/system.hpp"

namespace xtc::guest {
namespace {

std::vector<Workload>& workload_registry() {
  static std::vector<Workload> all;
  return all;
}

std::uint64_t wall_clock_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

// The CPU clock is a system call, so it is read outside the wall-clock interval.
void Run::start() {
  cpu_ns_ -= process_cpu_ns();
  wall_ns_ -= wall_clock_ns();
}

void Run::stop(std::uint64_t done) {
  wall_ns_ += wall_clock_ns();
  cpu_ns_ += process_cpu_ns();
  done_ += done;
}

bool add_workload(const Workload& workload) noexcept {
  workload_registry().push_back(workload);
  return true;
}

bool add_workloads(std::initializer_list<Workload> table) noexcept {
  workload_registry().insert(workload_registry().end(), table);
  return true;
}

const std::vector<Workload>& workloads() { return workload_registry(); }

}  // namespace xtc::guest
