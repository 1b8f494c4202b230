#pragma once

#include <string>
#include <string_view>

#include "harness/report/model/report.hpp"
#include "harness/utility/json_input.hpp"

// Reads the parts of a file that Google Benchmark defines.
namespace xtc::report {

// Google Benchmark writes NaN and Infinity, which JSON lacks, for such things as the variation of
// a counter that stayed at zero. They become null.
std::string without_non_numbers(std::string_view text);

Context read_context(const JsonValue& file);

// A cost or a count: not negative, and small enough that sums and ratios stay finite.
double read_amount(const JsonValue& value);

// A file with no "xtc" key. Each benchmark is one result, in nanoseconds of real time.
Report read_plain_benchmarks(const JsonValue& file);

}  // namespace xtc::report
