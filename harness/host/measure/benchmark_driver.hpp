// Google Benchmark, in manual time: it asks for a batch, and the guest says how long that took.
#pragma once

#include <cstdint>
#include <functional>

#include "harness/protocol/protocol.hpp"
#include "harness/report/model/report.hpp"

namespace xtc::host {

// Has a guest do at least that many operations.
using Batch = std::function<protocol::Measurement(std::uint64_t operations)>;

struct Cost {
  double wall_ns = 0;  // of one operation
  double cpu_ns = 0;
};

// How many operations make a batch last about `seconds`.
std::uint64_t calibrate(const Batch& batch, double seconds);
Cost time_batch(const Batch& batch, std::uint64_t operations);

report::Context machine_context();

}  // namespace xtc::host
