#pragma once

#include "harness/report/model/report.hpp"
#include "harness/report/storage/json_output.hpp"

// Writes the parts of a file that Google Benchmark defines.
namespace xtc::report {

enum class Repetitions { each, median_only };

// "context" and "benchmarks". Only times are benchmarks: bytes and instructions are left out.
Json benchmark_file(const Report& report, Repetitions repetitions);

}  // namespace xtc::report
