// What `run`, `verify` or `bench` is asked to do.
#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "harness/host/selection/user_switch.hpp"
#include "harness/utility/error.hpp"

namespace xtc::host {

inline void require_time_limit(double seconds) {
  if (seconds >= 0.1 && seconds <= 86400) return;
  throw InputError("--time-limit takes from 0.1 to 86400 seconds");
}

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

  // For one request to a guest. What says that it is slow gets a multiple.
  std::chrono::milliseconds time_limit(bool slow = false) const {
    constexpr int slow_factor = 12;
    const std::chrono::duration<double> limit(time_limit_seconds * (slow ? slow_factor : 1));
    return std::chrono::round<std::chrono::milliseconds>(limit);
  }
};

}  // namespace xtc::host
