// The work behind `run`, `verify` and `bench`.
#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "harness/host/user_switch.hpp"
#include "harness/report/model/report.hpp"

namespace xtc::host {

// As the user gave it. An empty list means the default.
struct Job {
  bool verifies = false;
  bool measures = false;

  Words targets;
  Words substrates;
  Words pollers;
  SwitchOptions user_switch;
  std::string runner;
  double time_limit_seconds = 10;

  Words checks;
  Words waivers;
  bool strict = false;

  Words workloads;
  std::optional<int> rounds;
  bool instructions = false;
  std::string against;

  // For a check or a workload that says it is slow, this many times over.
  static constexpr int slow_factor = 12;
  std::chrono::milliseconds time_limit() const {
    return std::chrono::milliseconds(static_cast<long>(time_limit_seconds * 1000));
  }
};

// Throws a report::Error if it cannot start. What goes wrong later is in the report.
report::Report perform(const Job& job);

// Runs the one check that the job selects under a debugger.
report::Exit debug(const Job& job);

}  // namespace xtc::host
